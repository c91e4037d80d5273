#include "core/device/cuda/node_reader.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "core/device/cuda/module.h"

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

absl::Status ReadCopy(CUgraphNode handle, native::Copy& copy) {
  CUDA_MEMCPY3D in{};
  GG_CU_OR_RETURN(cuGraphMemcpyNodeGetParams, handle, &in);
  copy.extent = {in.WidthInBytes, in.Height, in.Depth};
  copy.source = {
      .pitch = in.srcPitch, .height = in.srcHeight, .position = {in.srcXInBytes, in.srcY, in.srcZ}};
  copy.destination = {
      .pitch = in.dstPitch, .height = in.dstHeight, .position = {in.dstXInBytes, in.dstY, in.dstZ}};
  GG_RETURN_IF_ERROR(
      ReadCopyBase(in.srcMemoryType, in.srcHost, in.srcDevice, in.srcArray, copy.source));
  return ReadCopyBase(in.dstMemoryType, in.dstHost, in.dstDevice, in.dstArray, copy.destination);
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

}  // namespace

absl::Status NodeReader::ReadKernel(CUgraphNode handle, native::Kernel& kernel) {
  CUDA_KERNEL_NODE_PARAMS in{};
  GG_CU_OR_RETURN(cuGraphKernelNodeGetParams, handle, &in);
  kernel.function = ToHandle(in.func);
  kernel.grid = {in.gridDimX, in.gridDimY, in.gridDimZ};
  kernel.block = {in.blockDimX, in.blockDimY, in.blockDimZ};
  kernel.shared_memory_bytes = in.sharedMemBytes;
  const auto [sizes, first_use] = parameter_sizes_.try_emplace(in.func);
  if (first_use) sizes->second = ParameterSizes(in.func);
  for (size_t i = 0; i < sizes->second.size() && in.kernelParams != nullptr; ++i) {
    kernel.arguments.Add(in.kernelParams[i], sizes->second[i]);
  }
  return ReadKernelAttributes(handle, kernel);
}

absl::Status NodeReader::Read(CUgraphNode handle, native::Node& node) {
  CUgraphNodeType type{};
  CUevent event = nullptr;
  GG_CU_OR_RETURN(cuGraphNodeGetType, handle, &type);
  switch (type) {
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return ReadKernel(handle, node.emplace<native::Kernel>());
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return ReadCopy(handle, node.emplace<native::Copy>());
    case CU_GRAPH_NODE_TYPE_MEMSET: {
      CUDA_MEMSET_NODE_PARAMS in{};
      GG_CU_OR_RETURN(cuGraphMemsetNodeGetParams, handle, &in);
      node = native::Memset{in.dst, in.value, in.elementSize, in.width, in.height, in.pitch};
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
