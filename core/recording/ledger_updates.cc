// The Ledger's handling of instances that change after they are made.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/analysis/diff/diff.h"
#include "core/base/text.h"
#include "core/recording/diagnoses/pageable_copy.h"
#include "core/recording/diagnoses/update_failed.h"
#include "core/recording/ledger.h"
#include "core/recording/to_snapshot.h"

namespace gpugraph::recorder {
namespace {

// Some programs try an update before every launch, and instantiate anew when it fails.
constexpr uint32_t kMaxExplainedRefusals = 8;

}  // namespace

void Ledger::Revise(Instance& instance, bool single_node) {
  if (!std::exchange(instance.being_set, single_node)) ++instance.graph.revision;
  instance.publisher.BeforeChange(instance.graph);
  ++instance.graph.changes;
  instance.checked_at.reset();
  instance.graph.measured = false;
}

void Ledger::NoteRefusal(Updated updated, Instance& instance) {
  RecordedGraph attempt;
  if (++instance.refusals > kMaxExplainedRefusals ||
      !book_.Fill(std::move(updated.graph), attempt)) {
    return;
  }
  const v1::Diff diff =
      DiffSnapshots(ToSnapshot(instance.graph, places_), ToSnapshot(attempt, places_));
  instance.graph.SetFinding(absl::StrCat("update ", updated.site, " ", diff.update_obstacle()),
                            RefusalFinding(updated, diff, places_));
}

void Ledger::On(Updated updated) {
  Instance* instance = Find(updated.instance);
  if (instance == nullptr) return;
  if (!updated.refusal.empty()) return NoteRefusal(std::move(updated), *instance);
  RecordedGraph& graph = instance->graph;
  if (updated.graph.nodes.size() != graph.nodes.size()) return;
  // Whether a node is enabled belongs to the instance.
  std::vector<bool> disabled(graph.nodes.size());
  for (size_t i = 0; i < disabled.size(); ++i) disabled[i] = graph.nodes[i].disabled;
  instance->latest_indexes = IndexesOf(updated.graph);
  if (!book_.Fill(std::move(updated.graph), graph)) return;
  for (size_t i = 0; i < disabled.size(); ++i) graph.nodes[i].disabled = disabled[i];
  CheckPageableCopies(places_, graph);
  Revise(*instance, /*single_node=*/false);
}

RecordedNode* Ledger::NodeToSet(Handle handle, Handle node) {
  Instance* instance = Find(handle);
  if (instance == nullptr) return nullptr;
  Revise(*instance, /*single_node=*/true);
  for (const auto* indexes : {&instance->first_indexes, &instance->latest_indexes}) {
    const auto found = indexes->find(node);
    if (found != indexes->end()) return &instance->graph.nodes[found->second];
  }
  // Any of its pointers may have been replaced, so none can be called stale.
  for (RecordedNode& any : instance->graph.nodes) any.work.pointers.clear();
  On(Warned{absl::StrCat("An update of ", instance->graph.name, " named a node that it lacks.")});
  return nullptr;
}

void Ledger::On(NodeUpdated updated) {
  RecordedNode* node = NodeToSet(updated.instance, updated.node);
  if (node == nullptr) return;
  std::vector<RecordedNode>& nodes = Find(updated.instance)->graph.nodes;
  // The nodes inside a child follow it.
  size_t index = node - nodes.data() + (updated.inside ? 1 : 0);
  for (Work& work : updated.works) {
    if (index == nodes.size() || work.node.index() != nodes[index].work.node.index()) return;
    RecordedNode& changed = nodes[index++];
    if (!native::DoesWork(work.node)) continue;
    if (auto* kernel = std::get_if<native::Kernel>(&work.node)) {
      const auto& old = std::get<native::Kernel>(changed.work.node);
      std::tie(kernel->priority, kernel->cooperative, kernel->cluster, kernel->cluster_policy) =
          std::tie(old.priority, old.cooperative, old.cluster, old.cluster_policy);
    }
    changed.work = binder_.Bind(std::move(work));
    changed.measured.clear();
    changed.measured_whole = false;
  }
}

void Ledger::On(const NodeEnabled& enabled) {
  if (RecordedNode* node = NodeToSet(enabled.instance, enabled.node)) {
    node->disabled = !enabled.enabled;
  }
}

}  // namespace gpugraph::recorder
