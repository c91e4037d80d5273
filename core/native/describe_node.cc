#include "core/native/describe_node.h"

#include <algorithm>

#include "core/model/footprint.h"

namespace gpugraph {
namespace {

void SetDimFromNative(const native::Dim& native, v1::Dim3& size) {
  size.set_x(native[0]);
  size.set_y(native[1]);
  size.set_z(native[2]);
}

void SetLaunchFromNative(const native::Kernel& native, v1::KernelParameters& kernel) {
  SetDimFromNative(native.grid, *kernel.mutable_grid());
  SetDimFromNative(native.block, *kernel.mutable_block());
  kernel.set_shared_memory_bytes(native.shared_memory_bytes);
  if (native.priority != 0) kernel.mutable_attributes()->set_priority(native.priority);
  if (native.cooperative) kernel.mutable_attributes()->set_cooperative(true);
  if (native.cluster[0] != 0) {
    SetDimFromNative(native.cluster, *kernel.mutable_attributes()->mutable_cluster());
  }
  if (native.cluster_policy != v1::CLUSTER_POLICY_UNSPECIFIED) {
    kernel.mutable_attributes()->set_cluster_policy(native.cluster_policy);
  }
}

void SetSideFromNative(const native::CopySide& native, v1::CopySideParameters& side) {
  side.set_is_array(native.memory == v1::MEMORY_KIND_ARRAY);
  side.set_pitch(native.pitch);
  side.set_x_size(native.pitch);
  side.set_y_size(native.height);
  side.mutable_position()->set_x_bytes(native.position[0]);
  side.mutable_position()->set_y(native.position[1]);
  side.mutable_position()->set_z(native.position[2]);
}

}  // namespace

void DescribeNode(const native::Node& native, NodeNames& names, v1::SnapshotNode& node) {
  const auto operand = [&](AddressUse::Role role, native::Handle address, v1::MemoryKind memory) {
    names.NameOperand({node.position(), role, address, memory}, node);
  };
  const native::Each kind_after_setting{
      [&](const native::Kernel& kernel) {
        SetLaunchFromNative(kernel, *node.mutable_kernel());
        names.NameKernel(kernel, node);
        return v1::NODE_KIND_KERNEL;
      },
      [&](const native::Copy& copy) {
        v1::MemcpyParameters& out = *node.mutable_memcpy();
        SetSideFromNative(copy.source, *out.mutable_source());
        SetSideFromNative(copy.destination, *out.mutable_destination());
        out.mutable_extent()->set_width_bytes(copy.extent[0]);
        out.mutable_extent()->set_height(copy.extent[1]);
        out.mutable_extent()->set_depth(copy.extent[2]);
        out.set_direction(DirectionOf(copy.source.memory == v1::MEMORY_KIND_HOST,
                                      copy.destination.memory == v1::MEMORY_KIND_HOST));
        operand(AddressUse::kSource, copy.source.base, copy.source.memory);
        operand(AddressUse::kDestination, copy.destination.base, copy.destination.memory);
        return v1::NODE_KIND_MEMCPY;
      },
      [&](const native::Memset& set) {
        v1::MemsetParameters& out = *node.mutable_memset();
        out.set_value(set.value);
        out.set_element_size(set.element_size);
        out.set_width(set.width);
        out.set_height(set.height);
        out.set_pitch(set.height > 1 ? set.pitch : 0);
        operand(AddressUse::kMemset, set.address, v1::MEMORY_KIND_UNSPECIFIED);
        return v1::NODE_KIND_MEMSET;
      },
      [&](const native::Conditional& conditional) {
        node.mutable_conditional()->set_type(conditional.type);
        node.mutable_conditional()->set_condition(names.ConditionName(conditional.condition));
        return v1::NODE_KIND_CONDITIONAL;
      },
      [&](const native::Record& record) {
        node.mutable_event()->set_event(names.EventName(record.event));
        return v1::NODE_KIND_RECORD;
      },
      [&](const native::Wait& wait) {
        node.mutable_event()->set_event(names.EventName(wait.event));
        return v1::NODE_KIND_WAIT;
      },
      [&](const native::Alloc& alloc) {
        node.mutable_allocation()->set_size_bytes(alloc.size_bytes);
        operand(AddressUse::kAlloc, alloc.address, v1::MEMORY_KIND_GRAPH);
        return v1::NODE_KIND_ALLOC;
      },
      [&](const native::Free& free) {
        node.mutable_allocation();
        operand(AddressUse::kFree, free.address, v1::MEMORY_KIND_DEVICE);
        return v1::NODE_KIND_FREE;
      },
      [](const native::Empty&) { return v1::NODE_KIND_EMPTY; },
      [](const native::Host&) { return v1::NODE_KIND_HOST; },
      [](const native::Child&) { return v1::NODE_KIND_CHILD; },
  };
  node.set_kind(std::visit(kind_after_setting, native));
}

v1::Edge EdgeOf(const native::Dependency& dependency, uint32_t from_id, uint32_t to_id) {
  v1::Edge edge;
  edge.set_from_id(from_id);
  edge.set_to_id(to_id);
  edge.set_from_port(dependency.from_port);
  edge.set_to_port(dependency.to_port);
  edge.set_type(dependency.type);
  return edge;
}

}  // namespace gpugraph
