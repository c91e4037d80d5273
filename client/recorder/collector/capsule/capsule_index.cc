#include "client/recorder/collector/capsule/capsule_index.h"

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/recording/observations.h"
#include "core/recording/to_snapshot.h"

namespace gpugraph::recorder {
namespace {

// Its pointers lead to the saved regions, whatever they led to when it was captured.
RecordedGraph BoundTo(const ProgramMemory& memory, RecordedGraph graph) {
  Binder binder(memory);
  for (RecordedNode& node : graph.nodes) {
    node.work.pointers = binder.Bind({node.work.node}).pointers;
  }
  return graph;
}

void AddRegions(const std::vector<const ProgramRegion*>& saved, const SnapshotAddresses& addresses,
                Places& places, v1::Capsule& index) {
  v1::Snapshot& snapshot = *index.mutable_snapshot();
  for (int i = 0; const ProgramRegion* one : saved) {
    v1::CapsuleRegion& region = *index.mutable_regions(i++);
    region.set_memory(one->memory);
    region.set_address(one->begin);
    region.set_size_bytes(one->size());
    region.set_movable(!one->stays);
    region.set_variable(AsUtf8(one->variable));
    region.set_module(one->module);
    if (const auto named = addresses.buffers.find(one->begin); named != addresses.buffers.end()) {
      region.set_name(named->second);
    } else if (!one->variable.empty()) {
      region.set_name(absl::StrCat("variable", i));
    } else {
      v1::SnapshotBuffer& buffer = *snapshot.add_buffers();
      buffer.set_name(absl::StrCat("region", snapshot.buffers_size()));
      buffer.set_memory(one->memory);
      buffer.set_size_bytes(one->size());
      if (one->site != 0) *buffer.mutable_location() = places.Brief(one->site);
      region.set_name(buffer.name());
    }
  }
}

void AddBlocks(const RecordedGraph& graph, const AddressSpace& regions,
               const SnapshotAddresses& addresses, Places& places, v1::Capsule& index) {
  absl::flat_hash_map<const Allocation*, uint32_t> ids;
  for (int i = 0; const RecordedNode& node : graph.nodes) {
    v1::CapsuleNode& more = *index.mutable_nodes(i++);
    for (const Pointer& pointer : node.work.pointers) {
      const Allocation* block = pointer.block.get();
      const AllocationPtr region = block == nullptr ? nullptr : regions.Find(block->made.address);
      if (region == nullptr || !addresses.buffers.contains(region->made.address)) continue;
      const auto [id, first] = ids.try_emplace(block, ids.size());
      more.add_blocks(id->second);
      if (!first) continue;
      v1::CapsuleBlock& added = *index.add_blocks();
      added.set_buffer(addresses.buffers.at(region->made.address));
      added.set_offset(block->made.address - region->made.address);
      added.set_size_bytes(std::min(block->end(), region->end()) - block->made.address);
      added.set_temporary(block->temporary);
      if (block->made.site != 0) *added.mutable_location() = places.Brief(block->made.site);
    }
  }
}

}  // namespace

void CompleteIndex(const RecordedGraph& graph, const std::vector<const ProgramRegion*>& saved,
                   History& history, v1::Capsule& index) {
  ProgramMemory memory;
  for (const ProgramRegion* one : saved) {
    memory.regions.Add(
        {.memory = one->memory, .address = one->begin, .size = one->size(), .site = one->site},
        ++memory.serial);
  }
  SnapshotAddresses addresses;
  v1::Snapshot& snapshot = *index.mutable_snapshot() =
      ToSnapshot(BoundTo(memory, graph), history.places(), &addresses);
  *snapshot.mutable_observations() = ObservationsOf(graph, history);

  for (v1::Condition& condition : *snapshot.mutable_conditions()) {
    const Handle handle = addresses.conditions.at(condition.name());
    (*index.mutable_condition_handles())[condition.name()] = handle;
    const auto known = std::ranges::find(graph.defaults, handle, &ConditionDefault::condition);
    if (known != graph.defaults.end()) condition.set_default_value(known->value);
  }
  for (int i = 0; const RecordedNode& node : graph.nodes) {
    v1::CapsuleNode& more = *index.mutable_nodes(i++);
    const auto* kernel = std::get_if<native::Kernel>(&node.work.node);
    for (size_t at = 0; kernel != nullptr && at < kernel->arguments.size(); ++at) {
      more.add_arguments(std::string(kernel->arguments[at]));
    }
  }
  AddRegions(saved, addresses, history.places(), index);
  AddBlocks(graph, memory.regions, addresses, history.places(), index);
}

}  // namespace gpugraph::recorder
