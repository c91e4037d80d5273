#include "core/recording/diagnoses/stale_pointer.h"

#include <algorithm>

#include "absl/container/btree_map.h"
#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/model/footprint.h"

namespace gpugraph::recorder {
namespace {

constexpr size_t kMaxNamedNodes = 8;

// The nodes that name one allocation that is gone.
struct StaleUse {
  const Pointer* pointer = nullptr;
  bool certain = false;
  // The one that `pointer` belongs to comes first.
  std::vector<uint32_t> nodes;
};

bool BlockIsGone(const Pointer& pointer) {
  return pointer.block != nullptr && pointer.block->released_at &&
         pointer.block->made.allocator != Allocator::kGraphPool;
}

// Programs unmap memory and map it again at the same address just so that their graphs survive.
void FollowRemapping(const ProgramMemory& memory, Pointer& pointer) {
  if (!pointer.region->released_at || pointer.region->made.allocator != Allocator::kMapping) return;
  AllocationPtr now = memory.regions.Find(pointer.address);
  if (now != nullptr && now->made.allocator == Allocator::kMapping) pointer.region = std::move(now);
}

// A word of a struct is a pointer after all if the kernel was seen to touch its allocation.
bool CertainlyUses(const RecordedNode& node, const Pointer& pointer) {
  const bool touched = std::ranges::any_of(node.measured, [&](const MeasuredAccess& seen) {
    return seen.region == pointer.region &&
           Footprint(seen.access)
               .Overlaps(
                   Footprint(ByteRange{pointer.holder()->made.address, pointer.holder()->end()}));
  });
  return touched || pointer.certain;
}

std::string History(const Pointer& pointer, Places& places) {
  const Allocation& gone = BlockIsGone(pointer) ? *pointer.block : *pointer.region;
  const bool mapped = gone.made.allocator == Allocator::kMapping;
  std::string text =
      absl::StrCat("It was ", mapped ? "mapped" : "allocated", places.At(gone.made.site), " and ",
                   mapped ? "unmapped" : "freed", places.At(*gone.released_at), ". ");
  if (gone.taken_at) {
    return absl::StrCat(text, "Its bytes now belong to what was allocated",
                        places.At(*gone.taken_at), ", so the graph silently works on that. ");
  }
  return text + (pointer.region->released_at
                     ? "The launch faults, or works on whatever gets that address next. "
                     : "PyTorch will give its bytes to another tensor. ");
}

v1::Finding StaleFinding(const RecordedGraph& graph, const StaleUse& use, SiteId launch,
                         Places& places) {
  const Pointer& pointer = *use.pointer;
  const RecordedNode& node = graph.nodes[use.nodes[0]];
  const Allocation& gone = BlockIsGone(pointer) ? *pointer.block : *pointer.region;
  const bool harmful = pointer.region->released_at || gone.taken_at;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(use.nodes.size(), kMaxNamedNodes); ++i) {
    names.push_back(graph.NodeName(use.nodes[i]));
  }
  std::string message =
      absl::StrCat(Quote(names[0]), use.certain ? " uses " : " may use ", ByteSize(gone.made.size),
                   gone.made.memory == v1::MEMORY_KIND_HOST ? " of pinned" : " of device",
                   " memory that was gone when the graph was launched", places.At(launch), ". ");
  if (use.nodes.size() > 1) {
    absl::StrAppend(&message, "It is one of ", Count(use.nodes.size(), "node"), " that name it. ");
  }
  absl::StrAppend(&message, History(pointer, places));
  if (!use.certain) {
    absl::StrAppend(&message, "The address is only a word in argument ", pointer.argument,
                    ", which may be a leftover: --accesses can tell. ");
  }
  absl::StrAppend(&message, "Keep it alive as long as the graph, and copy new values into it.");
  v1::Finding finding = NewFinding(
      "stale-pointer", use.certain && harmful ? v1::SEVERITY_ERROR : v1::SEVERITY_WARNING,
      places.Of(node.site), message, names);
  AddPlace("allocated", places.Of(gone.made.site), finding);
  AddPlace("freed", places.Of(*gone.released_at), finding);
  AddPlace("reused", places.Of(gone.taken_at.value_or(0)), finding);
  AddPlace("launched", places.Of(launch), finding);
  return finding;
}

absl::btree_map<uint64_t, StaleUse> FindStaleUses(const ProgramMemory& memory,
                                                  RecordedGraph& graph) {
  absl::btree_map<uint64_t, StaleUse> by_ticket;
  for (uint32_t index = 0; index < graph.nodes.size(); ++index) {
    RecordedNode& node = graph.nodes[index];
    for (Pointer& pointer : node.work.pointers) {
      FollowRemapping(memory, pointer);
      if (node.disabled || (!pointer.region->released_at && !BlockIsGone(pointer))) continue;
      const bool certain = CertainlyUses(node, pointer);
      if (!certain && node.measured_whole) continue;
      StaleUse& use =
          by_ticket[(BlockIsGone(pointer) ? pointer.block : pointer.region)->made.ticket];
      if (use.nodes.empty() || (use.nodes.back() != index && use.nodes.front() != index)) {
        use.nodes.push_back(index);
      }
      if (use.pointer != nullptr && (use.certain || !certain)) continue;
      use.pointer = &pointer;
      use.certain = certain;
      std::swap(use.nodes.front(), use.nodes.back());
    }
  }
  return by_ticket;
}

}  // namespace

void CheckStalePointers(const ProgramMemory& memory, SiteId launch, Places& places,
                        RecordedGraph& graph) {
  for (const auto& [ticket, use] : FindStaleUses(memory, graph)) {
    graph.SetFinding(absl::StrCat("stale ", ticket), StaleFinding(graph, use, launch, places));
  }
}

}  // namespace gpugraph::recorder
