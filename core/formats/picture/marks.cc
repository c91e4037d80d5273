#include "core/formats/picture/marks.h"

#include <numeric>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "core/analysis/profile/critical_path.h"
#include "core/findings/report.h"

namespace gpugraph::picture {

void Mark::Merge(const Mark& other) {
  critical |= other.critical;
  if (other.finding == nullptr) return;
  if (finding != nullptr && other.finding->severity() >= finding->severity()) return;
  finding = other.finding;
  culprit = other.culprit;
}

Marks::Marks(const Structure& structure, const Folding& folding, const v1::CheckReport& report,
             const std::optional<v1::Profile>& profile)
    : structure_(structure), stand_ins_(structure.node_count()), own_(structure.node_count()) {
  std::iota(stand_ins_.begin(), stand_ins_.end(), 0);
  for (const FoldedScope& scope : folding) FindStandIns(scope, scope.blocks);
  // The bodies of a folded container are those of its twin, node for node.
  for (uint32_t node = 0; node < structure.node_count(); ++node) {
    const uint32_t container = structure.ContainerOf(node);
    if (container == Structure::kNone || stand_ins_[container] == container) continue;
    const uint32_t body =
        structure.BodyScope(stand_ins_[container], structure.node(node).body_index());
    stand_ins_[node] = stand_ins_[structure.scopes()[body].nodes[structure.SiblingIndex(node)]];
  }
  MarkFindings(report);
  MarkCriticalPath(profile);
  within_ = own_;
  for (uint32_t node = structure.node_count(); node-- > 0;) {
    const uint32_t container = structure.ContainerOf(node);
    if (container != Structure::kNone) within_[container].Merge(within_[node]);
  }
}

void Marks::FindStandIns(const FoldedScope& scope, const std::vector<Block>& blocks) {
  for (const Block& block : blocks) {
    FindStandIns(scope, block.parts);
    for (uint32_t place = block.begin + block.nodes_per_copy; place < block.end(); ++place) {
      stand_ins_[scope.order[place]] = stand_ins_[scope.order[place - block.nodes_per_copy]];
    }
  }
}

void Marks::MarkFindings(const v1::CheckReport& report) {
  if (report.findings().empty()) return;
  absl::flat_hash_map<absl::string_view, uint32_t> by_name;
  for (uint32_t node = 0; node < structure_.node_count(); ++node) {
    by_name[structure_.node(node).name()] = node;
  }
  for (const v1::Finding& finding : report.findings()) {
    if (!IsOfGraph(finding, structure_.snapshot())) continue;
    std::vector<uint32_t> nodes;
    for (const std::string& name : finding.nodes()) {
      if (const auto node = by_name.find(name); node != by_name.end())
        nodes.push_back(node->second);
    }
    for (const uint32_t node : nodes) own_[stand_ins_[node]].Merge({&finding, node});
    if (absl::EndsWith(finding.code(), "race") && nodes.size() == 2) {
      races_.push_back({stand_ins_[nodes[0]], stand_ins_[nodes[1]], &finding});
    }
  }
}

void Marks::MarkCriticalPath(const std::optional<v1::Profile>& profile) {
  std::vector<uint32_t> ids = profile ? std::vector<uint32_t>(profile->critical_path_ids().begin(),
                                                              profile->critical_path_ids().end())
                                      : CriticalPath(structure_.snapshot());
  std::erase_if(ids, [&](uint32_t id) { return structure_.IndexOf(id) == Structure::kNone; });
  critical_length_ = ids.size();
  // A path through every node, or a single node that was not timed, tells nothing.
  if (ids.size() == structure_.node_count() || (ids.size() < 2 && !profile)) return;
  std::vector<uint32_t> latest(structure_.scopes().size(), Structure::kNone);
  for (const uint32_t id : ids) {
    const uint32_t node = structure_.IndexOf(id);
    own_[stand_ins_[node]].critical = true;
    const uint32_t before = std::exchange(latest[structure_.ScopeOf(node)], stand_ins_[node]);
    critical_edges_.emplace(before, stand_ins_[node]);
  }
}

}  // namespace gpugraph::picture
