#include "core/device/cuda/driver/node_reader.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"

namespace gpugraph::cuda {
namespace {

using native::ToHandle;

absl::Status ReadCopyBase(CUmemorytype type, const void* host, CUdeviceptr device, CUarray array,
                          native::CopySide& side) {
  side.memory = type == CU_MEMORYTYPE_HOST ? v1::MEMORY_KIND_HOST : v1::MEMORY_KIND_DEVICE;
  side.base = type == CU_MEMORYTYPE_HOST ? ToHandle(host) : device;
  if (type != CU_MEMORYTYPE_ARRAY) return absl::OkStatus();

  CUDA_ARRAY3D_DESCRIPTOR layout{};
  GG_CU_OR_RETURN(cuArray3DGetDescriptor, &layout, array);
  const size_t channel = layout.Format == CU_AD_FORMAT_UNSIGNED_INT8    ? 1
                         : layout.Format == CU_AD_FORMAT_UNSIGNED_INT16 ? 2
                                                                        : 4;
  side.memory = v1::MEMORY_KIND_ARRAY;
  side.base = ToHandle(array);
  side.pitch = layout.Width * layout.NumChannels * channel;
  side.height = std::max<size_t>(layout.Height, 1);
  return absl::OkStatus();
}

absl::Status ReadKernelAttributes(CUgraphNode handle, native::Kernel& kernel) {
  CUlaunchAttributeValue value{};
  GG_CU_OR_RETURN(cuGraphKernelNodeGetAttribute, handle, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value);
  kernel.priority = value.priority;
  GG_CU_OR_RETURN(cuGraphKernelNodeGetAttribute, handle, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value);
  kernel.cooperative = value.cooperative != 0;
  // A device without clusters may refuse to be asked.
  const auto read = [&](CUlaunchAttributeID attribute) {
    return Driver().cuGraphKernelNodeGetAttribute(handle, attribute, &value) == CUDA_SUCCESS;
  };
  if (read(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)) {
    kernel.cluster = {value.clusterDim.x, value.clusterDim.y, value.clusterDim.z};
  }
  if (read(CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)) {
    kernel.cluster_policy = static_cast<v1::ClusterPolicy>(value.clusterSchedulingPolicyPreference);
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<native::Handle>> ListNodes(CUresult (*list)(CUgraph, CUgraphNode*,
                                                                       size_t*),
                                                      const char* call, native::Handle body) {
  const auto graph = native::FromHandle<CUgraph>(body);
  size_t count = 0;
  GG_RETURN_IF_ERROR(ToStatus(list(graph, nullptr, &count), call));
  std::vector<CUgraphNode> nodes(count);
  if (count != 0) GG_RETURN_IF_ERROR(ToStatus(list(graph, nodes.data(), &count), call));
  std::vector<native::Handle> handles(count);
  std::ranges::transform(nodes, handles.begin(), native::ToHandle<CUgraphNode_st>);
  return handles;
}

// The buffer of a launch that passes its arguments packed, as some libraries do.
absl::string_view PackedArguments(void* const* extra) {
  const char* bytes = nullptr;
  size_t size = 0;
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) bytes = static_cast<const char*>(extra[1]);
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE) size = *static_cast<const size_t*>(extra[1]);
  }
  return {bytes, bytes == nullptr ? 0 : size};
}

}  // namespace

std::vector<ParameterPlace> ParameterPlaces(CUfunction function, std::optional<size_t> count) {
  std::vector<ParameterPlace> places;
  ParameterPlace next;
  const auto read = [&](auto* get, auto handle) {
    // There is no call for the count: the first index past the end fails.
    while (places.size() != count &&
           get(handle, places.size(), &next.offset, &next.size) == CUDA_SUCCESS) {
      places.push_back(next);
    }
  };
  read(Driver().cuFuncGetParamInfo, function);
  if (places.empty()) read(Driver().cuKernelGetParamInfo, reinterpret_cast<CUkernel>(function));
  ForgetDriverLog();
  return places;
}

std::string SymbolOf(CUfunction function) {
  const char* name = nullptr;
  if (Driver().cuFuncGetName(&name, function) != CUDA_SUCCESS) {
    Driver().cuKernelGetName(&name, reinterpret_cast<CUkernel>(function));
  }
  return name == nullptr ? "" : name;
}

native::Kernel NodeReader::KernelOf(const CUDA_KERNEL_NODE_PARAMS& in) {
  CUfunction function = in.func != nullptr ? in.func : reinterpret_cast<CUfunction>(in.kern);
  native::Kernel kernel{.function = ToHandle(function),
                        .grid = {in.gridDimX, in.gridDimY, in.gridDimZ},
                        .block = {in.blockDimX, in.blockDimY, in.blockDimZ},
                        .shared_memory_bytes = in.sharedMemBytes};
  const auto [places, first_use] = parameters_.try_emplace(function);
  if (first_use) places->second = ParameterPlaces(function);
  const absl::string_view packed = PackedArguments(in.extra);
  for (const auto& [offset, size] : places->second) {
    if (in.kernelParams != nullptr) {
      kernel.arguments.Add(in.kernelParams[kernel.arguments.size()], size);
    } else if (offset < packed.size()) {
      kernel.arguments.Add(packed.data() + offset, std::min(size, packed.size() - offset));
    }
  }
  return kernel;
}

absl::Status ReadCopy(const CUDA_MEMCPY3D& in, native::Copy& copy) {
  copy.extent = {in.WidthInBytes, in.Height, in.Depth};
  copy.source = {
      .pitch = in.srcPitch, .height = in.srcHeight, .position = {in.srcXInBytes, in.srcY, in.srcZ}};
  copy.destination = {
      .pitch = in.dstPitch, .height = in.dstHeight, .position = {in.dstXInBytes, in.dstY, in.dstZ}};
  GG_RETURN_IF_ERROR(
      ReadCopyBase(in.srcMemoryType, in.srcHost, in.srcDevice, in.srcArray, copy.source));
  return ReadCopyBase(in.dstMemoryType, in.dstHost, in.dstDevice, in.dstArray, copy.destination);
}

absl::Status NodeReader::Read(CUgraphNode handle, native::Node& node) {
  CUgraphNodeType type{};
  CUevent event = nullptr;
  GG_CU_OR_RETURN(cuGraphNodeGetType, handle, &type);
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: {
      CUDA_KERNEL_NODE_PARAMS in{};
      GG_CU_OR_RETURN(cuGraphKernelNodeGetParams, handle, &in);
      return ReadKernelAttributes(handle, node.emplace<native::Kernel>(KernelOf(in)));
    }
    case CU_GRAPH_NODE_TYPE_MEMCPY: {
      CUDA_MEMCPY3D in{};
      GG_CU_OR_RETURN(cuGraphMemcpyNodeGetParams, handle, &in);
      return ReadCopy(in, node.emplace<native::Copy>());
    }
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      CUDA_MEMSET_NODE_PARAMS in{};
      GG_CU_OR_RETURN(cuGraphMemsetNodeGetParams, handle, &in);
      node = MemsetOf(in);
      break;
    }
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      GG_CU_OR_RETURN(cuGraphEventRecordNodeGetEvent, handle, &event);
      node = native::Record{ToHandle(event)};
      break;
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      GG_CU_OR_RETURN(cuGraphEventWaitNodeGetEvent, handle, &event);
      node = native::Wait{ToHandle(event)};
      break;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC: {
      CUDA_MEM_ALLOC_NODE_PARAMS in{};
      GG_CU_OR_RETURN(cuGraphMemAllocNodeGetParams, handle, &in);
      node = native::Alloc{in.bytesize, in.dptr};
      break;
    }
    case CU_GRAPH_NODE_TYPE_MEM_FREE: {
      CUdeviceptr address = 0;
      GG_CU_OR_RETURN(cuGraphMemFreeNodeGetParams, handle, &address);
      node = native::Free{address};
      break;
    }
    case CU_GRAPH_NODE_TYPE_GRAPH: {
      CUgraph body = nullptr;
      GG_CU_OR_RETURN(cuGraphChildGraphNodeGetGraph, handle, &body);
      node = native::Child{ToHandle(body)};
      break;
    }
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      node = native::Conditional{};
      break;
    case CU_GRAPH_NODE_TYPE_HOST:
      node = native::Host{};
      break;
    case CU_GRAPH_NODE_TYPE_EMPTY:
      node = native::Empty{};
      break;
    default:
      return absl::UnimplementedError(absl::StrCat("The driver has a node of type ", type, "."));
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<native::Handle>> ReadNodes(native::Handle body) {
  return ListNodes(Driver().cuGraphGetNodes, "cuGraphGetNodes", body);
}

absl::StatusOr<std::vector<native::Handle>> ReadRoots(native::Handle body) {
  return ListNodes(Driver().cuGraphGetRootNodes, "cuGraphGetRootNodes", body);
}

absl::StatusOr<uint32_t> ReadDependentCount(native::Handle node) {
  size_t count = 0;
  GG_CU_OR_RETURN(cuGraphNodeGetDependentNodes_v2, native::FromHandle<CUgraphNode>(node), nullptr,
                  nullptr, &count);
  return count;
}

absl::Status ReadDependencies(CUgraphNode node, std::vector<native::Dependency>& dependencies) {
  dependencies.clear();
  size_t count = 0;
  GG_CU_OR_RETURN(cuGraphNodeGetDependencies_v2, node, nullptr, nullptr, &count);
  if (count == 0) return absl::OkStatus();
  absl::InlinedVector<CUgraphNode, 8> from(count);
  absl::InlinedVector<CUgraphEdgeData, 8> data(count);
  GG_CU_OR_RETURN(cuGraphNodeGetDependencies_v2, node, from.data(), data.data(), &count);
  for (size_t i = 0; i < count; ++i) {
    // The API's enums have CUDA's numbers.
    dependencies.push_back({ToHandle(from[i]), static_cast<v1::EdgePort>(data[i].from_port),
                            data[i].to_port, static_cast<v1::EdgeType>(data[i].type)});
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::cuda
