#include "core/recording/to_snapshot.h"

#include <algorithm>
#include <optional>

#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "core/base/data_type.h"
#include "core/model/footprint.h"
#include "core/model/regions.h"
#include "core/model/stacks.h"
#include "core/model/structure.h"
#include "core/native/describe_node.h"

namespace gpugraph::recorder {
namespace {

// Without a type, the bytes of an argument are all that can be given.
void SetPlainArgument(const BoundWork& work, uint32_t index, v1::ArgumentValue& argument) {
  const native::Arguments& arguments = std::get<native::Kernel>(work.node).arguments;
  const absl::string_view bytes = arguments[index];
  const uint64_t word = arguments.Word(index);
  const v1::KernelParameter* parameter = work.Parameter(index);
  const bool scalar = parameter != nullptr && parameter->kind() == v1::PARAMETER_KIND_SCALAR &&
                      SizeOf(parameter->type()) == bytes.size();
  const bool pointer = parameter != nullptr && parameter->kind() >= v1::PARAMETER_KIND_POINTER;
  const bool address = std::ranges::any_of(work.withheld, [&](const Withheld& one) {
    return one.argument == index && one.size == bytes.size();
  });
  if (bytes.size() == sizeof(word) && (address || (pointer && word != 0))) {
    argument.mutable_memory();
  } else if (scalar || pointer) {
    *argument.mutable_scalar() =
        ScalarFromBits(word, scalar ? parameter->type() : v1::DATA_TYPE_U64);
  } else {
    argument.set_raw(std::string(bytes));
  }
}

// But for the words that have turned out to be pointers into the graph's memory.
void Withhold(const Withheld& bytes, v1::ArgumentValue& argument) {
  if (!argument.has_raw()) return;
  v1::WithheldBytes* run = nullptr;
  for (uint32_t at = bytes.byte_offset; at < bytes.byte_offset + bytes.size; ++at) {
    (*argument.mutable_raw())[at] = '\0';
    if (std::ranges::count(argument.pointers(), at / 8 * 8, &v1::InnerPointer::byte_offset) != 0) {
      run = nullptr;
      continue;
    }
    if (run == nullptr) (run = argument.add_withheld())->set_byte_offset(at);
    run->set_size_bytes(run->size_bytes() + 1);
  }
}

void ZeroWord(uint32_t offset, v1::ArgumentValue& argument) {
  std::fill_n(argument.mutable_raw()->begin() + offset, sizeof(uint64_t), '\0');
}

class SnapshotWriter final : public NodeNames {
 public:
  SnapshotWriter(const RecordedGraph& graph, Places& places) : graph_(graph), places_(places) {}

  v1::Snapshot Write(SnapshotAddresses* addresses) && {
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
    const std::vector<Placement> places = AssignRegions(uses_, snapshot_);
    for (size_t i = 0; i < places.size(); ++i) {
      if (places[i].buffer != nullptr) Settle(uses_[i], slots_[i], places[i]);
    }
    for (v1::SnapshotNode& node : *snapshot_.mutable_nodes()) {
      if (!node.has_kernel()) continue;
      for (const Withheld& bytes : graph_.nodes[node.position()].work.withheld) {
        Withhold(bytes, *node.mutable_kernel()->mutable_args(bytes.argument));
      }
    }
    if (addresses != nullptr) Tell(places, *addresses);
    DeriveCounts(snapshot_);
    return std::move(snapshot_);
  }

 private:
  // Where in its kernel a use lies.
  struct Slot {
    // Of the argument, or of the measured access.
    uint32_t index = 0;
    // Absent for a word that is a whole argument.
    std::optional<uint32_t> byte_offset;
  };

  void Tell(const std::vector<Placement>& places, SnapshotAddresses& addresses) const {
    for (size_t i = 0; i < places.size(); ++i) {
      const KnownRegion* region = uses_[i].region;
      if (region != nullptr) addresses.buffers[region->base] = places[i].buffer->name();
    }
    for (const auto& [handle, named] : conditions_) addresses.conditions[named->name()] = handle;
  }

  template <typename NodeOrBuffer>
  void SetPlace(SiteId site, NodeOrBuffer& part) {
    if (site == 0) return;
    *part.mutable_location() = places_.Brief(site);
    const auto [id, first] = stack_ids_.try_emplace(site);
    if (first) id->second = stacks_.Intern(places_.Of(site).stack());
    part.set_stack_id(id->second);
  }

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
    node.set_position(index);
    node.set_name(graph_.NodeName(index));
    node.set_parent_id(recorded.parent);
    node.set_body_index(recorded.body);
    node.set_live(true);
    node.set_disabled(recorded.disabled);
    node.set_nvtx_range(AsUtf8(recorded.nvtx_range));
    SetPlace(recorded.site, node);
    for (const native::Dependency& dependency : recorded.dependencies) {
      *snapshot_.add_edges() = EdgeOf(dependency, dependency.node + 1, node.id());
    }
    if (!recorded.work.known) return;
    DescribeNode(work, *this, node);
    for (size_t i = 0; i < native::BodiesOf(work).size(); ++i) node.add_bodies();
    if (node.has_event()) {
      AddAccess(v1::RESOURCE_EVENT, node.event().event(),
                node.kind() == v1::NODE_KIND_RECORD ? v1::ACCESS_MODE_WRITE : v1::ACCESS_MODE_READ,
                node);
    } else if (node.has_conditional()) {
      AddAccess(v1::RESOURCE_CONDITION, node.conditional().condition(), v1::ACCESS_MODE_READ, node);
    } else if (node.has_memcpy()) {
      node.mutable_memcpy()->set_direction(
          DirectionOf(OnHost(uses_[uses_.size() - 2]), OnHost(uses_.back())));
    }
    // The others' accesses come with their regions, or are not known.
    if (!native::DoesWork(work) && node.kind() != v1::NODE_KIND_HOST) {
      node.set_access_source(v1::ACCESS_SOURCE_DECLARED);
    }
  }

  bool OnHost(const AddressUse& use) const {
    const v1::MemoryKind memory = use.region == nullptr ? use.memory : use.region->buffer.memory();
    return memory == v1::MEMORY_KIND_HOST ||
           (memory == v1::MEMORY_KIND_UNSPECIFIED && !graph_.InGraphMemory(use.address));
  }

  void NameKernel(const native::Kernel& kernel, v1::SnapshotNode& node) override {
    const RecordedNode& recorded = graph_.nodes[node.position()];
    const BoundWork& work = recorded.work;
    v1::KernelParameters& out = *node.mutable_kernel();
    out.set_function(work.kernel->function);
    if (work.kernel->symbol != out.function()) out.set_symbol(work.kernel->symbol);
    for (size_t i = 0; i < kernel.arguments.size(); ++i) {
      SetPlainArgument(work, i, *out.add_args());
    }
    native::ForEachWord(kernel.arguments, [&](uint32_t i, uint32_t at, uint64_t word) {
      const bool whole = kernel.arguments[i].size() == sizeof(word);
      AddWord(work.PointerAt(i, at), word, {i, whole ? std::nullopt : std::optional(at)}, node);
    });
    if (recorded.measured_whole) node.set_access_source(v1::ACCESS_SOURCE_MEASURED);
    for (const auto& [region, seen] : recorded.measured) {
      AddUse({.node = node.position(),
              .role = AddressUse::kMeasured,
              .address = seen.offset(),
              .size = Footprint(seen).end() - seen.offset()},
             region, {static_cast<uint32_t>(node.accesses_size())});
      *node.add_accesses() = seen;
    }
  }

  void AddWord(const Pointer* pointer, uint64_t word, Slot slot, v1::SnapshotNode& node) {
    v1::ArgumentValue& argument = *node.mutable_kernel()->mutable_args(slot.index);
    if (pointer == nullptr && conditions_.contains(word)) {
      AddSetter(word, node);
      slot.byte_offset ? ZeroWord(*slot.byte_offset, argument)
                       : argument.set_condition(ConditionName(word));
      return;
    }
    if (pointer == nullptr && word >> 32 == 0) return;
    AddUse({node.position(), AddressUse::kArgument, word},
           pointer == nullptr ? nullptr : pointer->region, slot);
  }

  void NameOperand(AddressUse use, v1::SnapshotNode& /*node*/) override {
    const Pointer* pointer =
        graph_.nodes[use.node].work.PointerAt(use.role == AddressUse::kDestination ? 1 : 0);
    AddUse(use, pointer == nullptr ? nullptr : pointer->region, {});
  }

  std::string EventName(Handle event) override {
    return absl::StrCat("event", events_.try_emplace(event, events_.size() + 1).first->second);
  }

  std::string ConditionName(Handle condition) override { return conditions_.at(condition)->name(); }

  void AddUse(AddressUse use, const AllocationPtr& allocation, Slot slot) {
    if (allocation != nullptr) {
      const auto [region, first] = regions_.try_emplace(allocation.get());
      if (first) {
        region->second.base = allocation->made.address;
        v1::SnapshotBuffer& buffer = region->second.buffer;
        buffer.set_memory(allocation->made.memory);
        buffer.set_size_bytes(allocation->made.size);
        SetPlace(allocation->made.site, buffer);
      }
      use.region = &region->second;
    }
    uses_.push_back(use);
    slots_.push_back(slot);
  }

  // What AssignRegions leaves to do.
  void Settle(const AddressUse& use, const Slot& slot, const Placement& place) {
    // What runs on into the next mapping, or the next alloc node's memory, is not out of bounds.
    if (SaturatingAdd(place.offset, place.size) > place.buffer->size_bytes()) {
      place.buffer->set_size_bytes(0);
    }
    v1::SnapshotNode& node = *snapshot_.mutable_nodes(use.node);
    if (use.role == AddressUse::kMeasured) {
      node.mutable_accesses(slot.index)->set_name(place.buffer->name());
      node.mutable_accesses(slot.index)->set_offset(place.offset);
    } else if (use.role == AddressUse::kArgument) {
      v1::MemoryRef& memory = PointerIn(*node.mutable_kernel()->mutable_args(slot.index), slot);
      memory.set_buffer(place.buffer->name());
      memory.set_offset(place.offset);
    }
  }

  static v1::MemoryRef& PointerIn(v1::ArgumentValue& argument, const Slot& slot) {
    if (!slot.byte_offset) return *argument.mutable_memory();
    ZeroWord(*slot.byte_offset, argument);
    v1::InnerPointer& inner = *argument.add_pointers();
    inner.set_byte_offset(*slot.byte_offset);
    return *inner.mutable_memory();
  }

  const RecordedGraph& graph_;
  Places& places_;
  v1::Snapshot snapshot_;
  StackInterner stacks_{snapshot_};
  absl::flat_hash_map<SiteId, uint32_t> stack_ids_;
  std::vector<AddressUse> uses_;
  std::vector<Slot> slots_;  // one for each use
  absl::node_hash_map<const Allocation*, KnownRegion> regions_;
  absl::flat_hash_map<Handle, v1::Condition*> conditions_;
  absl::flat_hash_map<Handle, size_t> events_;
};

}  // namespace

v1::Snapshot ToSnapshot(const RecordedGraph& graph, Places& places, SnapshotAddresses* addresses) {
  return SnapshotWriter(graph, places).Write(addresses);
}

}  // namespace gpugraph::recorder
