#include "client/recorder/collector/capsule/reachable_memory.h"

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace gpugraph::recorder {
namespace {

uint64_t WordAt(absl::string_view bytes, size_t offset) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data() + offset, sizeof(word));
  return word;
}

AddressRange HullOf(const native::CopySide& side, const std::array<uint64_t, 3>& extent) {
  const auto [x, y, z] = side.position;
  const uint64_t last_row = (z + extent[2] - 1) * side.height + y + extent[1] - 1;
  return {side.base, side.base + last_row * side.pitch + x + extent[0]};
}

}  // namespace

ReachableMemory::ReachableMemory(const RecordedGraph& graph, const AddressSpace& allocations,
                                 const std::vector<AddressRange>& shared, HoldLine& line,
                                 Obstacles& obstacles)
    : graph_(graph), line_(line), obstacles_(obstacles) {
  for (const auto& [begin, end] : shared)
    Add({.begin = begin, .end = end, .of_other_process = true});
  // A tensor may lie across mappings, so those that abut are one region.
  ProgramRegion* mapping = nullptr;
  for (AllocationPtr one = allocations.Find(allocations.NextStart(0)); one != nullptr;
       one = allocations.Find(allocations.NextStart(one->made.address))) {
    const Allocated& made = one->made;
    const bool mapped = made.allocator == Allocator::kMapping;
    if (regions_.contains(made.address)) continue;
    if (mapped && mapping != nullptr && mapping->end == made.address) {
      mapping->end = one->end();
      continue;
    }
    Add({made.address, one->end(), made.memory, made.site});
    mapping = mapped && regions_.contains(made.address) ? &regions_.at(made.address) : nullptr;
  }
}

const ProgramRegion* ReachableMemory::Find(uint64_t address) const {
  const auto next = regions_.upper_bound(address);
  if (next == regions_.begin() || address > std::prev(next)->second.end) return nullptr;
  return &std::prev(next)->second;
}

void ReachableMemory::Add(const ProgramRegion& region) {
  const auto next = regions_.lower_bound(region.end);
  if (region.begin >= region.end ||
      (next != regions_.begin() && std::prev(next)->second.end > region.begin)) {
    return;
  }
  regions_[region.begin] = region;
}

void ReachableMemory::AddVariable(const FindCode::Variable& variable, uint32_t module) {
  Add({.begin = variable.address,
       .end = variable.address + variable.size,
       .variable = variable.symbol,
       .module = module});
  if (regions_.contains(variable.address)) Reach(variable.address, std::nullopt, false);
}

// Those that overlap become one.
void ReachableMemory::AddPageable(AddressRange range) {
  std::erase_if(regions_, [&](const auto& entry) {
    const ProgramRegion& other = entry.second;
    if (!other.pageable || other.end <= range.begin || range.end <= other.begin) return false;
    range = {std::min(range.begin, other.begin), std::max(range.end, other.end)};
    return true;
  });
  Add({.begin = range.begin, .end = range.end, .memory = v1::MEMORY_KIND_HOST, .pageable = true});
}

// Libraries allocate some memory by ways that no hook sees.
void ReachableMemory::AskDriver(uint64_t address) {
  const ProgramRegion* known = Find(address);
  if (address >> 32 == 0 || address >> 57 != 0 || (known != nullptr && address < known->end) ||
      graph_.InGraphMemory(address) || !asked_.insert(address).second) {
    return;
  }
  const LookAt::Answer answer = line_.Ask(LookAt{address});
  if (answer.memory == v1::MEMORY_KIND_UNSPECIFIED) return;
  Add({answer.allocation.begin, answer.allocation.end, answer.memory});
}

void ReachableMemory::FollowNodes(bool everything) {
  for (const RecordedNode& node : graph_.nodes) {
    if (const auto* conditional = std::get_if<native::Conditional>(&node.work.node)) {
      asked_.insert(conditional->condition);
    }
    const auto* copy = std::get_if<native::Copy>(&node.work.node);
    if (copy == nullptr) continue;
    for (const native::CopySide& side : {copy->source, copy->destination}) {
      if (side.memory != v1::MEMORY_KIND_UNSPECIFIED || graph_.InGraphMemory(side.base)) continue;
      AddPageable(HullOf(side, copy->extent));
    }
  }
  for (uint32_t index = 0; index < graph_.nodes.size(); ++index) {
    const native::Node& node = graph_.nodes[index].work.node;
    if (const auto* kernel = std::get_if<native::Kernel>(&node)) FollowKernel(index, *kernel);
    if (const auto* set = std::get_if<native::Memset>(&node)) FollowOperand(index, set->address);
    if (const auto* copy = std::get_if<native::Copy>(&node)) {
      FollowOperand(index, copy->source.base);
      FollowOperand(index, copy->destination.base);
    }
  }
  for (const auto& [begin, region] : regions_) {
    if (everything && !region.pageable) Reach(begin, std::nullopt, /*stays=*/true);
  }
}

void ReachableMemory::FollowKernel(uint32_t node, const native::Kernel& kernel) {
  native::ForEachWord(kernel.arguments,
                      [&](uint32_t, uint32_t, uint64_t word) { AskDriver(word); });
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    const absl::string_view bytes = kernel.arguments[i];
    for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); ++at) {
      const uint64_t word = WordAt(bytes, at);
      const ProgramRegion* region = Find(word);
      if (region == nullptr || region->pageable || graph_.InGraphMemory(word)) continue;
      const bool in_snapshot = at % 8 == 0 && bytes.size() % 8 == 0 && word < region->end;
      Reach(region->begin, node, /*stays=*/!in_snapshot);
    }
  }
}

void ReachableMemory::FollowOperand(uint32_t node, uint64_t address) {
  if (graph_.InGraphMemory(address)) return;
  AskDriver(address);
  const ProgramRegion* region = Find(address);
  if (region == nullptr || address == region->end) {
    return obstacles_.Add(node, "works on memory that has been freed");
  }
  Reach(region->begin, node, /*stays=*/false);
}

void ReachableMemory::Reach(uint64_t begin, std::optional<uint32_t> root, bool stays) {
  ProgramRegion& region = regions_.at(begin);
  region.stays |= stays;
  if (std::exchange(region.reached, true)) return;
  region.root = root;
  const bool drivers = !region.pageable && region.variable.empty();
  const LookAt::Answer now = drivers ? line_.Ask(LookAt{begin}) : LookAt::Answer();
  if (region.of_other_process || now.on_other_device) {
    if (!root) return;
    obstacles_.Add(*root, now.on_other_device ? "reaches the memory of another GPU"
                                              : "reaches another process's memory, through IPC");
  } else if (!drivers || now.memory != v1::MEMORY_KIND_UNSPECIFIED) {
    waiting_.push_back(&region);
  }
}

const ProgramRegion* ReachableMemory::TakeNext() {
  if (waiting_.empty()) return nullptr;
  const ProgramRegion* next = waiting_.front();
  waiting_.pop_front();
  return next;
}

std::vector<uint64_t> ReachableMemory::PointedTo(absl::string_view bytes) const {
  const uint64_t lowest = regions_.begin()->first;
  const uint64_t span = regions_.rbegin()->second.end - lowest;
  absl::flat_hash_set<uint64_t> begins;
  for (size_t at = 0; at + sizeof(uint64_t) <= bytes.size(); at += sizeof(uint64_t)) {
    const uint64_t word = WordAt(bytes, at);
    if (word - lowest > span) continue;
    const ProgramRegion* region = Find(word);
    if (region != nullptr && !region->pageable) begins.insert(region->begin);
  }
  std::vector<uint64_t> sorted(begins.begin(), begins.end());
  std::ranges::sort(sorted);
  return sorted;
}

void ReachableMemory::Follow(const std::vector<uint64_t>& begins, const ProgramRegion& from) {
  for (const uint64_t begin : begins) Reach(begin, from.root, /*stays=*/true);
}

std::vector<std::string> ReachableMemory::Doubts() const {
  std::vector<std::string> doubts;
  uint64_t left_out = 0;
  uint64_t bytes = 0;
  for (const auto& [begin, region] : regions_) {
    left_out += region.reached ? 0 : 1;
    bytes += region.reached ? 0 : region.size();
    if (region.variable.empty() || !region.stays || doubts.size() == 3) continue;
    doubts.push_back(absl::StrCat("Memory holds the address of the variable ",
                                  Quote(region.variable), ", which lies elsewhere in a replay."));
  }
  if (left_out > 0) {
    doubts.push_back(absl::StrCat(
        "The capsule leaves out ", ByteSize(bytes), " in ", Count(left_out, "allocation"),
        " that no pointer leads to. If a kernel gets there by an offset, save it with "
        "--capsule-whole."));
  }
  return doubts;
}

}  // namespace gpugraph::recorder
