#include "client/recorder/collector/capsule/obstacles.h"

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "core/base/text.h"

namespace gpugraph::recorder {
namespace {

bool TalksToPeers(const std::string& symbol) {
  return absl::StrContains(symbol, "ncclDevKernel") || absl::StrContains(symbol, "ncclKernel") ||
         absl::StrContains(symbol, "ncclSym") || absl::StrContains(symbol, "nvshmem");
}

const char* ObstacleIn(const BoundWork& work, const RecordedGraph& graph,
                       const absl::flat_hash_set<Handle>& recorded_events) {
  if (!work.known) return "works on semaphores or stream memory, which are outside the graph";
  if (std::holds_alternative<native::Host>(work.node)) {
    return "is a host node, and calls a function of the program";
  }
  if (work.kernel != nullptr && TalksToPeers(work.kernel->symbol)) {
    return "is a kernel of NCCL or NVSHMEM, and needs its peers";
  }
  if (const auto* wait = std::get_if<native::Wait>(&work.node);
      wait != nullptr && !recorded_events.contains(wait->event)) {
    return "waits for an event that is recorded outside the graph";
  }
  if (const auto* free = std::get_if<native::Free>(&work.node);
      free != nullptr && !graph.InGraphMemory(free->address)) {
    return "frees memory that another graph has allocated";
  }
  const auto* copy = std::get_if<native::Copy>(&work.node);
  const bool of_array = copy != nullptr && (copy->source.memory == v1::MEMORY_KIND_ARRAY ||
                                            copy->destination.memory == v1::MEMORY_KIND_ARRAY);
  return of_array ? "copies a CUDA array, which has no address" : nullptr;
}

}  // namespace

Obstacles::Obstacles(const RecordedGraph& graph, Places& places) : graph_(graph), places_(places) {
  absl::flat_hash_set<Handle> recorded_events;
  for (const RecordedNode& node : graph.nodes) {
    if (const auto* record = std::get_if<native::Record>(&node.work.node)) {
      recorded_events.insert(record->event);
    }
  }
  for (uint32_t index = 0; index < graph.nodes.size(); ++index) {
    if (const char* why = ObstacleIn(graph.nodes[index].work, graph, recorded_events)) {
      Add(index, why);
    }
  }
}

void Obstacles::Add(uint32_t node, const std::string& why) {
  sentences_.push_back(absl::StrCat(Quote(graph_.NodeName(node)),
                                    places_.At(graph_.nodes[node].site), " ", why, "."));
}

absl::Status Obstacles::ToStatus() const {
  if (sentences_.empty()) return absl::OkStatus();
  constexpr size_t kNamed = 5;
  std::string text = absl::StrJoin(absl::MakeSpan(sentences_).subspan(0, kNamed), " ");
  if (sentences_.size() > kNamed) {
    absl::StrAppend(&text, " The like holds for ", Count(sentences_.size() - kNamed, "more node"),
                    ".");
  }
  return absl::FailedPreconditionError(text);
}

}  // namespace gpugraph::recorder
