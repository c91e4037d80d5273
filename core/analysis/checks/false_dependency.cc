// false-dependency: an edge between two nodes that have no data in common.
//
// Such an edge may still carry an order that others need: in A, B, C, with B unrelated, A must
// precede C. So the advice is worked out to be safe whichever of the notes the user follows.
#include <algorithm>
#include <bitset>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "core/analysis/checks/all_checks.h"
#include "core/base/text.h"
#include "core/model/footprint.h"

namespace gpugraph::checks {
namespace {

// Finding the needed orders takes time quadratic in the siblings, so it is done for this many
// in one scope, and in all.
constexpr size_t kMaxAdvisedNodes = 1024;
constexpr size_t kMaxAdvisedNodesInAll = 4096;
constexpr size_t kMaxNamedPairs = 6;

using NodePair = std::pair<uint32_t, uint32_t>;

// A node that touches nothing, or more than it lists, is ordered for reasons that no check can see.
bool IsPlainDataWork(const v1::SnapshotNode& node) {
  return WorksOnDevice(node) && !node.accesses().empty() &&
         (node.access_source() == v1::ACCESS_SOURCE_DECLARED ||
          node.access_source() == v1::ACCESS_SOURCE_MEASURED);
}

bool Independent(const v1::SnapshotNode& a, const v1::SnapshotNode& b) {
  return IsPlainDataWork(a) && IsPlainDataWork(b) &&
         std::ranges::none_of(a.accesses(), [&](const v1::Access& mine) {
           return std::ranges::any_of(
               b.accesses(), [&](const v1::Access& theirs) { return Conflict(mine, theirs); });
         });
}

// By scope.
std::map<uint32_t, std::vector<NodePair>> FindFalseEdges(Subject& graph) {
  const Structure& structure = graph.structure();
  std::map<uint32_t, std::vector<NodePair>> found;
  for (uint32_t node = 0; node < graph.node_count(); ++node) {
    std::optional<std::vector<uint32_t>> redundant;
    for (const uint32_t edge : structure.EdgesInto(node)) {
      const uint32_t from = structure.From(edge);
      if (HasData(structure.edge(edge)) || !Independent(graph.node(from), graph.node(node)))
        continue;
      if (!redundant) redundant = graph.ordering().RedundantEdgesInto(node);
      if (std::ranges::binary_search(*redundant, edge)) continue;
      found[structure.ScopeOf(node)].emplace_back(from, node);
    }
  }
  return found;
}

// The fewest pairs of a scope's nodes that keep every order that matters, less those that have an
// edge which no note offers to remove.
class NeededOrders {
 public:
  NeededOrders(const Subject& graph, uint32_t scope) : structure_(graph.structure()) {
    const std::vector<uint32_t> order = structure_.Order(scope);
    upstream_.resize(order.size());
    std::vector<Siblings> needed(order.size());
    for (size_t rank = 0; rank < order.size(); ++rank) {
      const uint32_t node = order[rank];
      Siblings indirect;
      for (const uint32_t edge : structure_.EdgesInto(node)) {
        indirect |= upstream_[Bit(structure_.From(edge))];
        upstream_[Bit(node)].set(Bit(structure_.From(edge)));
      }
      upstream_[Bit(node)] |= indirect;
      for (size_t before = rank; before-- > 0;) {
        const uint32_t earlier = order[before];
        if (!upstream_[Bit(node)][Bit(earlier)] || needed[Bit(node)][Bit(earlier)] ||
            Independent(graph.node(earlier), graph.node(node))) {
          continue;
        }
        (needed[Bit(node)] |= needed[Bit(earlier)]).set(Bit(earlier));
        if (indirect[Bit(earlier)]) pairs_.emplace_back(earlier, node);
      }
    }
  }

  const std::vector<NodePair>& pairs() const { return pairs_; }

  // Whether a path between the nodes of `pair` takes `edge`.
  bool PassesThrough(NodePair pair, NodePair edge) const {
    return NoLater(pair.first, edge.first) && NoLater(edge.second, pair.second);
  }

 private:
  using Siblings = std::bitset<kMaxAdvisedNodes>;

  uint32_t Bit(uint32_t node) const { return structure_.SiblingIndex(node); }
  bool NoLater(uint32_t a, uint32_t b) const { return a == b || upstream_[Bit(b)][Bit(a)]; }

  const Structure& structure_;
  std::vector<Siblings> upstream_;
  std::vector<NodePair> pairs_;
};

// "`b` VERB `a`, `c` VERB `b`"
std::string WaitsText(const Subject& graph, const std::vector<NodePair>& pairs,
                      absl::string_view verb) {
  std::vector<std::string> parts;
  for (size_t i = 0; i < std::min(pairs.size(), kMaxNamedPairs); ++i) {
    parts.push_back(absl::StrCat(graph.Name(pairs[i].second), verb, graph.Name(pairs[i].first)));
  }
  if (pairs.size() > parts.size())
    parts.push_back(Count(pairs.size() - parts.size(), "more such pair"));
  return absl::StrJoin(parts, pairs.size() == 2 ? " and " : ", ");
}

void AddNote(const Subject& graph, const std::vector<NodePair>& edges, const std::string& mend,
             Findings& findings) {
  Fact fact{.code = "false-dependency", .severity = v1::SEVERITY_NOTE, .look_at = edges[0].second};
  for (size_t i = 0; i < std::min(edges.size(), kMaxNamedPairs); ++i) {
    for (const uint32_t node : {edges[i].first, edges[i].second}) {
      if (std::ranges::count(fact.nodes, node) == 0) fact.nodes.push_back(node);
    }
  }
  findings.Add(fact, [&] {
    return absl::StrCat(
        WaitsText(graph, edges, " waits for "), ", but ", edges.size() == 1 ? "" : "in each pair ",
        "neither writes what the other touches. They could run side by side. ", mend);
  });
}

constexpr char kLeaveItToInference[] =
    "Other nodes may be ordered through them, so replace the edges all at once, with `edges: "
    "inferred`.";

void AdviseOn(const Subject& graph, uint32_t scope, const std::vector<NodePair>& edges,
              Findings& findings) {
  const NeededOrders needed(graph, scope);
  std::vector<NodePair> tied;
  std::vector<bool> at_risk(needed.pairs().size());
  for (const NodePair& edge : edges) {
    bool carries = false;
    for (size_t i = 0; i < at_risk.size(); ++i) {
      if (needed.PassesThrough(needed.pairs()[i], edge)) at_risk[i] = carries = true;
    }
    carries ? tied.push_back(edge) : AddNote(graph, {edge}, "Remove the edge.", findings);
  }
  if (tied.empty()) return;
  std::vector<NodePair> kept;
  for (size_t i = 0; i < at_risk.size(); ++i) {
    if (at_risk[i]) kept.push_back(needed.pairs()[i]);
  }
  AddNote(
      graph, tied,
      kept.size() > kMaxNamedPairs
          ? kLeaveItToInference
          : absl::StrCat(
                WaitsText(graph, kept, " must still wait for "),
                ", though. Say so in `after` before you remove an edge, or use `edges: inferred`."),
      findings);
}

}  // namespace

void FalseDependency(Subject& graph, Findings& findings) {
  size_t count = 0;
  size_t nodes_left = kMaxAdvisedNodesInAll;
  for (const auto& [scope, edges] : FindFalseEdges(graph)) {
    count += edges.size();
    if (!graph.authored()) continue;
    const size_t siblings = graph.structure().scopes()[scope].nodes.size();
    if (siblings > std::min(nodes_left, kMaxAdvisedNodes)) {
      AddNote(graph, edges, kLeaveItToInference, findings);
      continue;
    }
    nodes_left -= siblings;
    AdviseOn(graph, scope, edges, findings);
  }
  // A stream orders all of its work, and its user has no single edge to remove.
  if (graph.authored() || count == 0) return;
  findings.Add({.code = "false-dependency", .severity = v1::SEVERITY_NOTE}, [&] {
    return absl::StrCat(Grouped(count), " of ", Count(graph.snapshot().edges_size(), "edge"),
                        count == 1 ? " joins" : " join",
                        " nodes that share no data. More streams might overlap some of that work.");
  });
}

}  // namespace gpugraph::checks
