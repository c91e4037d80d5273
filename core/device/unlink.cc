// Linker's direction from addresses to names, which is what keeps snapshots free of pointers.
#include <algorithm>

#include "core/base/data_type.h"
#include "core/device/linker.h"
#include "core/native/native_parameters.h"

namespace gpugraph {
namespace {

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
  SetPlainParameters(native, node);
  const native::Each add_names{
      [&](const native::Kernel& kernel) {
        UnlinkKernel(kernel, planned.kernel(), *node.mutable_kernel());
      },
      [&](const native::Copy& copy) {
        v1::MemcpyParameters& out = *node.mutable_memcpy();
        UnlinkSide(copy.source, planned.memcpy().source(), expose_addresses, *out.mutable_source());
        UnlinkSide(copy.destination, planned.memcpy().destination(), expose_addresses,
                   *out.mutable_destination());
      },
      [&](const native::Memset& set) {
        Locate(set.address, planned.memset().memory().buffer(),
               *node.mutable_memset()->mutable_memory());
      },
      [&](const native::Record& record) {
        node.mutable_event()->set_event(NameOfHandle(event_names_, record.event));
      },
      [&](const native::Wait& wait) {
        node.mutable_event()->set_event(NameOfHandle(event_names_, wait.event));
      },
      [&](const native::Alloc& alloc) {
        UnlinkAllocation(alloc.address, planned, *node.mutable_allocation());
        node.mutable_allocation()->set_size_bytes(alloc.size_bytes);
      },
      [&](const native::Free& free) {
        UnlinkAllocation(free.address, planned, *node.mutable_allocation());
      },
      [&](const native::Conditional& conditional) {
        node.mutable_conditional()->set_condition(
            NameOfHandle(condition_names_, conditional.condition));
      },
      [](const native::Empty&) {},
      [](const native::Host&) {},
      [](const native::Child&) {},
  };
  std::visit(add_names, native);
}

}  // namespace gpugraph
