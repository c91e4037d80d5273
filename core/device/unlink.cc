// Linker's direction from addresses to names, which is what keeps snapshots free of pointers.
#include <algorithm>

#include "core/base/data_type.h"
#include "core/device/linker.h"
#include "core/graph/footprint.h"

namespace gpugraph {
namespace {

void SetDimFromNative(const native::Dim& native, v1::Dim3& size) {
  size.set_x(native[0]);
  size.set_y(native[1]);
  size.set_z(native[2]);
}

std::string NameOfHandle(const absl::flat_hash_map<native::Handle, std::string>& names,
                         native::Handle handle) {
  const auto found = names.find(handle);
  return found == names.end() ? "" : found->second;
}

}  // namespace

void Linker::Locate(native::Handle address, const std::string& likely,
                    v1::MemoryRef& memory) const {
  const auto holds = [&](const auto& entry) {
    const Region& region = entry.second;
    const bool array = region.buffer.memory() == v1::MEMORY_KIND_ARRAY;
    return region.base != 0 && address - region.base < (array ? 1 : region.buffer.size_bytes());
  };
  auto found = regions_.find(likely);
  if (found == regions_.end() || !holds(*found)) {
    found = std::find_if(regions_.begin(), regions_.end(), holds);
  }
  if (found == regions_.end()) return;
  memory.set_buffer(found->first);
  memory.set_offset(address - found->second.base);
}

void Linker::UnlinkKernel(const native::Kernel& native, const v1::KernelParameters& planned,
                          v1::KernelParameters& kernel) const {
  if (const Inventory::Function* function = inventory_.FunctionOf(native.function)) {
    kernel.set_function(function->name);
    kernel.set_built_in(function->module.empty());
    if (!function->module.empty()) kernel.set_module(function->module);
    if (!function->symbol.empty()) kernel.set_symbol(function->symbol);
  }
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

  for (int i = 0; i < std::min<int>(planned.args_size(), native.arguments.size()); ++i) {
    const v1::ArgumentValue& meant = planned.args(i);
    v1::ArgumentValue& argument = *kernel.add_args();
    if (meant.has_memory()) {
      Locate(native.arguments.Word(i), meant.memory().buffer(), *argument.mutable_memory());
      argument.set_range_bytes(meant.range_bytes());
    } else if (meant.has_scalar()) {
      *argument.mutable_scalar() = ScalarFromBits(native.arguments.Word(i), meant.scalar().type());
      if (!meant.variable().empty()) argument.set_variable(meant.variable());
    } else if (meant.has_condition()) {
      argument.set_condition(NameOfHandle(condition_names_, native.arguments.Word(i)));
    } else {
      argument.set_raw(std::string(native.arguments[i]));
    }
  }
}

void Linker::UnlinkSide(const native::CopySide& native, const v1::CopySideParameters& planned,
                        bool expose_addresses, v1::CopySideParameters& side) const {
  Locate(native.base, planned.memory().buffer(), *side.mutable_memory());
  side.set_is_array(native.memory == v1::MEMORY_KIND_ARRAY);
  side.set_pitch(native.pitch);
  side.set_x_size(native.pitch);
  side.set_y_size(native.height);
  side.mutable_position()->set_x_bytes(native.position[0]);
  side.mutable_position()->set_y(native.position[1]);
  side.mutable_position()->set_z(native.position[2]);
  if (expose_addresses && !side.is_array()) side.set_address(native.base);
}

void Linker::UnlinkAllocation(native::Handle address, const v1::SnapshotNode& planned,
                              v1::AllocationParameters& allocation) const {
  v1::MemoryRef memory;
  Locate(address, planned.allocation().buffer(), memory);
  if (memory.buffer().empty()) return;
  allocation.set_buffer(memory.buffer());
  allocation.set_size_bytes(regions_.at(memory.buffer()).buffer.size_bytes());
}

void Linker::Unlink(const native::Node& native, const v1::SnapshotNode& planned,
                    bool expose_addresses, v1::SnapshotNode& node) const {
  const native::Each kind_after_unlinking{
      [&](const native::Kernel& kernel) {
        UnlinkKernel(kernel, planned.kernel(), *node.mutable_kernel());
        return v1::NODE_KIND_KERNEL;
      },
      [&](const native::Copy& copy) {
        v1::MemcpyParameters& out = *node.mutable_memcpy();
        UnlinkSide(copy.source, planned.memcpy().source(), expose_addresses, *out.mutable_source());
        UnlinkSide(copy.destination, planned.memcpy().destination(), expose_addresses,
                   *out.mutable_destination());
        out.mutable_extent()->set_width_bytes(copy.extent[0]);
        out.mutable_extent()->set_height(copy.extent[1]);
        out.mutable_extent()->set_depth(copy.extent[2]);
        out.set_direction(DirectionOf(copy.source.memory == v1::MEMORY_KIND_HOST,
                                      copy.destination.memory == v1::MEMORY_KIND_HOST));
        return v1::NODE_KIND_MEMCPY;
      },
      [&](const native::Memset& set) {
        v1::MemsetParameters& out = *node.mutable_memset();
        Locate(set.address, planned.memset().memory().buffer(), *out.mutable_memory());
        out.set_value(set.value);
        out.set_element_size(set.element_size);
        out.set_width(set.width);
        out.set_height(set.height);
        out.set_pitch(set.height > 1 ? set.pitch : 0);
        return v1::NODE_KIND_MEMSET;
      },
      [&](const native::Record& record) {
        node.mutable_event()->set_event(NameOfHandle(event_names_, record.event));
        return v1::NODE_KIND_RECORD;
      },
      [&](const native::Wait& wait) {
        node.mutable_event()->set_event(NameOfHandle(event_names_, wait.event));
        return v1::NODE_KIND_WAIT;
      },
      [&](const native::Alloc& alloc) {
        UnlinkAllocation(alloc.address, planned, *node.mutable_allocation());
        node.mutable_allocation()->set_size_bytes(alloc.size_bytes);
        return v1::NODE_KIND_ALLOC;
      },
      [&](const native::Free& free) {
        UnlinkAllocation(free.address, planned, *node.mutable_allocation());
        return v1::NODE_KIND_FREE;
      },
      [&](const native::Conditional& conditional) {
        node.mutable_conditional()->set_type(conditional.type);
        node.mutable_conditional()->set_condition(
            NameOfHandle(condition_names_, conditional.condition));
        return v1::NODE_KIND_CONDITIONAL;
      },
      [](const native::Empty&) { return v1::NODE_KIND_EMPTY; },
      [](const native::Host&) { return v1::NODE_KIND_HOST; },
      [](const native::Child&) { return v1::NODE_KIND_CHILD; },
  };
  node.set_kind(std::visit(kind_after_unlinking, native));
}

}  // namespace gpugraph
