#include "core/recording/to_snapshot.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/recording/regions.h"
#include "core/base/data_type.h"
#include "core/native/native_parameters.h"
#include "core/model/footprint.h"
#include "core/model/structure.h"

namespace gpugraph::recorder {
namespace {

// Where Linux puts heaps, libraries, stacks and the driver's mappings.
bool LooksLikeAddress(uint64_t word) { return word >= 0x5500'0000'0000 && word >> 48 == 0; }

// Without a type, the bytes of an argument are all that can be given.
void SetPlainArgument(absl::string_view bytes, uint64_t word, const v1::KernelParameter* parameter,
                      v1::ArgumentValue& argument) {
  const bool scalar = parameter != nullptr && parameter->kind() == v1::PARAMETER_KIND_SCALAR &&
                      SizeOf(parameter->type()) == bytes.size();
  const bool pointer = parameter != nullptr && parameter->kind() >= v1::PARAMETER_KIND_POINTER;
  if (bytes.size() == sizeof(word) && (LooksLikeAddress(word) || (pointer && word != 0))) {
    argument.mutable_memory();
  } else if (scalar || pointer) {
    *argument.mutable_scalar() =
        ScalarFromBits(word, scalar ? parameter->type() : v1::DATA_TYPE_U64);
  } else {
    argument.set_raw(std::string(bytes));
  }
}

void ZeroWord(uint32_t offset, v1::ArgumentValue& argument) {
  std::fill_n(argument.mutable_raw()->begin() + offset, sizeof(uint64_t), '\0');
}

void SetMemory(const v1::SnapshotBuffer& buffer, uint64_t offset, v1::MemoryRef& memory) {
  memory.set_buffer(buffer.name());
  memory.set_offset(offset);
}

class SnapshotWriter {
 public:
  SnapshotWriter(const RecordedGraph& graph, Places& places) : graph_(graph), places_(places) {}

  v1::Snapshot Write() && {
    v1::SnapshotInfo& info = *snapshot_.mutable_info();
    info.set_name(graph_.name);
    info.set_origin(v1::ORIGIN_RECORDED);
    if (!graph_.device.id().empty()) *info.mutable_device() = graph_.device;
    for (const RecordedNode& node : graph_.nodes) {
      if (const auto* conditional = std::get_if<native::Conditional>(&node.work.node)) {
        AddCondition(conditional->condition);
      }
    }
    for (uint32_t index = 0; index < graph_.nodes.size(); ++index) AddNode(index);
    regions_.Finish(places_, snapshot_);
    DeriveCounts(snapshot_);
    return std::move(snapshot_);
  }

 private:
  void AddCondition(Handle handle) {
    v1::Condition*& condition = conditions_[handle];
    if (condition != nullptr) return;
    condition = snapshot_.add_conditions();
    condition->set_name(absl::StrCat("condition", conditions_.size()));
  }

  // A handle that no kernel takes may reach one through memory. Its default then stays unknown, so
  // that no check is sure that a loop never ends.
  void AddSetter(Handle handle, v1::SnapshotNode& node) {
    v1::Condition& condition = *conditions_.at(handle);
    AddAccess(v1::RESOURCE_CONDITION, condition.name(), v1::ACCESS_MODE_WRITE, node)
        .set_guessed(true);
    const auto known = std::ranges::find(graph_.defaults, handle, &ConditionDefault::condition);
    if (known != graph_.defaults.end()) condition.set_default_value(known->value);
  }

  void AddNode(uint32_t index) {
    const RecordedNode& recorded = graph_.nodes[index];
    const native::Node& work = recorded.work.node;
    v1::SnapshotNode& node = *snapshot_.add_nodes();
    node.set_id(index + 1);
    node.set_name(graph_.NodeName(index));
    node.set_parent_id(recorded.parent);
    node.set_body_index(recorded.body);
    node.set_live(true);
    node.set_disabled(recorded.disabled);
    node.set_nvtx_range(AsUtf8(recorded.nvtx_range));
    if (recorded.site != 0) *node.mutable_location() = places_.Of(recorded.site);
    for (const native::Dependency& dependency : recorded.dependencies) {
      *snapshot_.add_edges() = EdgeOf(dependency, dependency.node + 1, node.id());
    }
    if (!recorded.work.known) return;
    SetPlainParameters(work, node);
    for (size_t i = 0; i < native::BodiesOf(work).size(); ++i) node.add_bodies();
    node.set_access_source(v1::ACCESS_SOURCE_DECLARED);
    std::visit([&](const auto& kind) { this->Describe(kind, recorded, node); }, work);
  }

  void Describe(const native::Kernel& kernel, const RecordedNode& recorded,
                v1::SnapshotNode& node) {
    const BoundWork& work = recorded.work;
    v1::KernelParameters& out = *node.mutable_kernel();
    out.set_function(work.kernel->function);
    if (work.kernel->symbol != out.function()) out.set_symbol(work.kernel->symbol);
    for (size_t i = 0; i < kernel.arguments.size(); ++i) {
      SetPlainArgument(kernel.arguments[i], kernel.arguments.Word(i), work.Parameter(i),
                       *out.add_args());
    }
    native::ForEachWord(kernel.arguments, [&](uint32_t i, uint32_t at, uint64_t word) {
      AddWord(work.PointerAt(i, at), word, at, kernel.arguments[i].size() == sizeof(word),
              *out.mutable_args(i), node);
    });
    node.set_access_source(recorded.measured_whole ? v1::ACCESS_SOURCE_MEASURED
                                                   : v1::ACCESS_SOURCE_UNSPECIFIED);
    for (const auto& [region, seen] : recorded.measured) {
      v1::Access& access = *node.add_accesses() = seen;
      regions_.Place({node.id() - 1, AddressUse::kSource, seen.offset()},
                     Footprint(seen).end() - seen.offset(), region,
                     [&access](const v1::SnapshotBuffer& buffer, uint64_t offset) {
                       access.set_name(buffer.name());
                       access.set_offset(offset);
                     });
    }
  }

  void AddWord(const Pointer* pointer, uint64_t word, uint32_t at, bool whole,
               v1::ArgumentValue& argument, v1::SnapshotNode& node) {
    if (pointer == nullptr && conditions_.contains(word)) {
      AddSetter(word, node);
      whole ? argument.set_condition(conditions_.at(word)->name()) : ZeroWord(at, argument);
      return;
    }
    if (!whole && LooksLikeAddress(word)) ZeroWord(at, argument);
    if (pointer == nullptr && word >> 32 == 0) return;
    regions_.Place({node.id() - 1, AddressUse::kArgument, word}, 0,
                   pointer == nullptr ? nullptr : pointer->region,
                   [&argument, at, whole](const v1::SnapshotBuffer& buffer, uint64_t offset) {
                     if (whole) return SetMemory(buffer, offset, *argument.mutable_memory());
                     ZeroWord(at, argument);
                     v1::InnerPointer& inner = *argument.add_pointers();
                     inner.set_byte_offset(at);
                     SetMemory(buffer, offset, *inner.mutable_memory());
                   });
  }

  // `access` counts from `use.address`, and is null if the bytes are not known.
  void PlaceOperand(const AddressUse& use, const Pointer* pointer, v1::MemoryRef& memory,
                    v1::Access* access) {
    regions_.Place(use, access == nullptr ? 0 : Footprint(*access).end(),
                   pointer == nullptr ? nullptr : pointer->region,
                   [&memory, access](const v1::SnapshotBuffer& buffer, uint64_t offset) {
                     SetMemory(buffer, offset, memory);
                     if (access == nullptr) return;
                     access->set_name(buffer.name());
                     access->set_offset(access->offset() + offset);
                   });
  }

  void Describe(const native::Copy& copy, const RecordedNode& recorded, v1::SnapshotNode& node) {
    v1::MemcpyParameters& out = *node.mutable_memcpy();
    bool on_host[2] = {};
    for (const uint32_t which : {0, 1}) {
      const native::CopySide& side = which == 0 ? copy.source : copy.destination;
      v1::CopySideParameters& described =
          *(which == 0 ? out.mutable_source() : out.mutable_destination());
      const Pointer* pointer = recorded.work.PointerAt(which);
      const v1::MemoryKind memory = pointer == nullptr ? side.memory : pointer->region->made.memory;
      on_host[which] = memory == v1::MEMORY_KIND_HOST ||
                       (memory == v1::MEMORY_KIND_UNSPECIFIED && !graph_.InGraphMemory(side.base));
      v1::Access* access = described.is_array() ? nullptr : node.add_accesses();
      if (access == nullptr) node.set_access_source(v1::ACCESS_SOURCE_UNSPECIFIED);
      if (access != nullptr) {
        *access = CopyAccess(described, out.extent(),
                             which == 0 ? v1::ACCESS_MODE_READ : v1::ACCESS_MODE_WRITE);
      }
      PlaceOperand({node.id() - 1, AddressUse::kSource, side.base, memory}, pointer,
                   *described.mutable_memory(), access);
    }
    out.set_direction(DirectionOf(on_host[0], on_host[1]));
  }

  void Describe(const native::Memset& fill, const RecordedNode& recorded, v1::SnapshotNode& node) {
    PlaceOperand({node.id() - 1, AddressUse::kMemset, fill.address}, recorded.work.PointerAt(0),
                 *node.mutable_memset()->mutable_memory(),
                 &(*node.add_accesses() = MemsetAccess(node.memset())));
  }

  void PlaceAllocation(AddressUse::Role role, uint64_t address, uint64_t size,
                       v1::SnapshotNode& node) {
    const v1::MemoryKind memory =
        role == AddressUse::kAlloc ? v1::MEMORY_KIND_GRAPH : v1::MEMORY_KIND_DEVICE;
    regions_.Place({node.id() - 1, role, address, memory}, size, nullptr,
                   [&node](const v1::SnapshotBuffer& buffer, uint64_t /*offset*/) {
                     SetAllocation(buffer, std::max<uint64_t>(buffer.size_bytes(), 1), node);
                   });
  }
  void Describe(const native::Alloc& alloc, const RecordedNode& /*all*/, v1::SnapshotNode& node) {
    PlaceAllocation(AddressUse::kAlloc, alloc.address, alloc.size_bytes, node);
  }
  void Describe(const native::Free& free, const RecordedNode& /*all*/, v1::SnapshotNode& node) {
    PlaceAllocation(AddressUse::kFree, free.address, 0, node);
  }

  template <typename Kind>
  void Describe(const Kind& kind, const RecordedNode& /*all*/, v1::SnapshotNode& node) {
    if constexpr (requires { kind.event; }) {
      const size_t number = events_.try_emplace(kind.event, events_.size() + 1).first->second;
      node.mutable_event()->set_event(absl::StrCat("event", number));
      AddAccess(v1::RESOURCE_EVENT, node.event().event(),
                node.kind() == v1::NODE_KIND_RECORD ? v1::ACCESS_MODE_WRITE : v1::ACCESS_MODE_READ,
                node);
    } else if constexpr (requires { kind.condition; }) {
      node.mutable_conditional()->set_condition(conditions_.at(kind.condition)->name());
      AddAccess(v1::RESOURCE_CONDITION, node.conditional().condition(), v1::ACCESS_MODE_READ, node);
    } else if (node.kind() == v1::NODE_KIND_HOST) {
      node.set_access_source(v1::ACCESS_SOURCE_UNSPECIFIED);
    }
  }

  const RecordedGraph& graph_;
  Places& places_;
  v1::Snapshot snapshot_;
  RegionNames regions_;
  absl::flat_hash_map<Handle, v1::Condition*> conditions_;
  absl::flat_hash_map<Handle, size_t> events_;
};

}  // namespace

v1::Snapshot ToSnapshot(const RecordedGraph& graph, Places& places) {
  return SnapshotWriter(graph, places).Write();
}

}  // namespace gpugraph::recorder
