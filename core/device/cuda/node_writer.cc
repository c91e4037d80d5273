#include "core/device/cuda/node_writer.h"

#include <tuple>

namespace gpugraph::cuda {
namespace {

using native::FromHandle;

void WriteCopyBase(const native::CopySide& side, CUmemorytype& type, void*& host,
                   CUdeviceptr& device, CUarray& array) {
  if (side.memory == v1::MEMORY_KIND_ARRAY) {
    type = CU_MEMORYTYPE_ARRAY;
    array = FromHandle<CUarray>(side.base);
  } else if (side.memory == v1::MEMORY_KIND_HOST) {
    type = CU_MEMORYTYPE_HOST;
    host = FromHandle<void*>(side.base);
  } else {
    type = CU_MEMORYTYPE_DEVICE;
    device = side.base;
  }
}

CUDA_MEMCPY3D ToMemcpy3D(const native::Copy& copy) {
  CUDA_MEMCPY3D out{};
  void* source_host = nullptr;
  WriteCopyBase(copy.source, out.srcMemoryType, source_host, out.srcDevice, out.srcArray);
  out.srcHost = source_host;
  out.srcPitch = copy.source.pitch;
  out.srcHeight = copy.source.height;
  std::tie(out.srcXInBytes, out.srcY, out.srcZ) = std::tuple_cat(copy.source.position);
  WriteCopyBase(copy.destination, out.dstMemoryType, out.dstHost, out.dstDevice, out.dstArray);
  out.dstPitch = copy.destination.pitch;
  out.dstHeight = copy.destination.height;
  std::tie(out.dstXInBytes, out.dstY, out.dstZ) = std::tuple_cat(copy.destination.position);
  std::tie(out.WidthInBytes, out.Height, out.Depth) = std::tuple_cat(copy.extent);
  return out;
}

CUgraphConditionalNodeType ToConditionalType(v1::ConditionalType type) {
  if (type == v1::CONDITIONAL_TYPE_WHILE) return CU_GRAPH_COND_TYPE_WHILE;
  return type == v1::CONDITIONAL_TYPE_SWITCH ? CU_GRAPH_COND_TYPE_SWITCH : CU_GRAPH_COND_TYPE_IF;
}

}  // namespace

NodeParams::NodeParams(const native::Node& node, CUcontext context, CUdevice device) {
  const native::Each type_after_writing{
      [&](const native::Kernel& kernel) {
        CUDA_KERNEL_NODE_PARAMS_v3& out = params_.kernel;
        out.func = FromHandle<CUfunction>(kernel.function);
        std::tie(out.gridDimX, out.gridDimY, out.gridDimZ) = std::tuple_cat(kernel.grid);
        std::tie(out.blockDimX, out.blockDimY, out.blockDimZ) = std::tuple_cat(kernel.block);
        out.sharedMemBytes = kernel.shared_memory_bytes;
        for (size_t i = 0; i < kernel.arguments.size(); ++i) {
          arguments_.push_back(const_cast<char*>(kernel.arguments[i].data()));
        }
        out.kernelParams = arguments_.data();
        return CU_GRAPH_NODE_TYPE_KERNEL;
      },
      [&](const native::Copy& copy) {
        params_.memcpy = {.copyCtx = context, .copyParams = ToMemcpy3D(copy)};
        return CU_GRAPH_NODE_TYPE_MEMCPY;
      },
      [&](const native::Memset& set) {
        params_.memset = {set.address, set.pitch,  set.value, set.element_size,
                          set.width,   set.height, context};
        return CU_GRAPH_NODE_TYPE_MEMSET;
      },
      [&](const native::Host& host) {
        params_.host = {host.function, host.argument};
        return CU_GRAPH_NODE_TYPE_HOST;
      },
      [&](const native::Record& record) {
        params_.eventRecord = {FromHandle<CUevent>(record.event)};
        return CU_GRAPH_NODE_TYPE_EVENT_RECORD;
      },
      [&](const native::Wait& wait) {
        params_.eventWait = {FromHandle<CUevent>(wait.event)};
        return CU_GRAPH_NODE_TYPE_WAIT_EVENT;
      },
      [&](const native::Alloc& alloc) {
        params_.alloc.poolProps.allocType = CU_MEM_ALLOCATION_TYPE_PINNED;
        params_.alloc.poolProps.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
        params_.alloc.poolProps.location.id = device;
        params_.alloc.bytesize = alloc.size_bytes;
        return CU_GRAPH_NODE_TYPE_MEM_ALLOC;
      },
      [&](const native::Free& free) {
        params_.free = {free.address};
        return CU_GRAPH_NODE_TYPE_MEM_FREE;
      },
      [&](const native::Child& child) {
        params_.graph = {FromHandle<CUgraph>(child.body), CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE};
        return CU_GRAPH_NODE_TYPE_GRAPH;
      },
      [&](const native::Conditional& conditional) {
        params_.conditional = {conditional.condition, ToConditionalType(conditional.type),
                               static_cast<unsigned>(conditional.bodies.size()), nullptr, context};
        return CU_GRAPH_NODE_TYPE_CONDITIONAL;
      },
      [](const native::Empty&) { return CU_GRAPH_NODE_TYPE_EMPTY; },
  };
  params_.type = std::visit(type_after_writing, node);
}

absl::Status AllowLaunch(const native::Kernel& kernel, const v1::Capabilities& limits) {
  constexpr uint32_t kPortableClusterBlocks = 8;
  auto* function = FromHandle<CUfunction>(kernel.function);
  if (kernel.shared_memory_bytes != 0) {
    int own = 0;
    GG_CU_OR_RETURN(cuFuncGetAttribute, &own, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
    GG_CU_OR_RETURN(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                    limits.max_shared_memory_bytes() - own);
  }
  if (kernel.cluster[0] * kernel.cluster[1] * kernel.cluster[2] > kPortableClusterBlocks) {
    GG_CU_OR_RETURN(cuFuncSetAttribute, function,
                    CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  }
  return absl::OkStatus();
}

absl::Status SetKernelAttributes(CUgraphNode node, const native::Kernel& kernel) {
  CUlaunchAttributeValue value{};
  if (kernel.priority != 0) {
    value.priority = kernel.priority;
    GG_CU_OR_RETURN(cuGraphKernelNodeSetAttribute, node, CU_LAUNCH_ATTRIBUTE_PRIORITY, &value);
  }
  if (kernel.cooperative) {
    value.cooperative = 1;
    GG_CU_OR_RETURN(cuGraphKernelNodeSetAttribute, node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE, &value);
  }
  if (kernel.cluster[0] != 0) {
    value.clusterDim = {kernel.cluster[0], kernel.cluster[1], kernel.cluster[2]};
    GG_CU_OR_RETURN(cuGraphKernelNodeSetAttribute, node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                    &value);
  }
  if (kernel.cluster_policy != v1::CLUSTER_POLICY_UNSPECIFIED) {
    // The API's enum has CUDA's numbers.
    value.clusterSchedulingPolicyPreference =
        static_cast<CUclusterSchedulingPolicy>(kernel.cluster_policy);
    GG_CU_OR_RETURN(cuGraphKernelNodeSetAttribute, node,
                    CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE, &value);
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::cuda
