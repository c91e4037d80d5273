// false-dependency: an edge between two nodes that have no data in common.
#include <algorithm>
#include <optional>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/analysis/checks/all_checks.h"
#include "core/model/footprint.h"

namespace gpugraph::checks {
namespace {

// A node that touches nothing, or more than it lists, is ordered for reasons that no check can see.
bool IsPlainDataWork(const v1::SnapshotNode& node) {
  return WorksOnDevice(node) && !node.accesses().empty() &&
         (node.access_source() == v1::ACCESS_SOURCE_DECLARED ||
          node.access_source() == v1::ACCESS_SOURCE_MEASURED);
}

bool ShareData(const v1::SnapshotNode& a, const v1::SnapshotNode& b) {
  return std::ranges::any_of(a.accesses(), [&](const v1::Access& mine) {
    return std::ranges::any_of(b.accesses(),
                               [&](const v1::Access& theirs) { return Conflict(mine, theirs); });
  });
}

}  // namespace

void FalseDependency(Subject& graph, Findings& findings) {
  const Structure& structure = graph.structure();
  for (uint32_t node = 0; node < graph.node_count(); ++node) {
    if (!IsPlainDataWork(graph.node(node))) continue;
    std::optional<std::vector<uint32_t>> redundant;
    for (const uint32_t edge : structure.EdgesInto(node)) {
      const uint32_t from = structure.From(edge);
      if (HasData(structure.edge(edge)) || !IsPlainDataWork(graph.node(from)) ||
          ShareData(graph.node(from), graph.node(node))) {
        continue;
      }
      if (!redundant) redundant = graph.ordering().RedundantEdgesInto(node);
      if (std::ranges::binary_search(*redundant, edge)) continue;
      findings.Add({.code = "false-dependency",
                    .severity = v1::SEVERITY_NOTE,
                    .nodes = {from, node},
                    .look_at = node},
                   [&] {
                     return absl::StrCat(
                         graph.Name(node), " waits for ", graph.Name(from),
                         ", but neither writes what the other touches. They could run side by ",
                         "side. Replace the edge with edges between the nodes that do share data",
                         graph.authored() ? ", as `edges: inferred` does." : ".");
                   });
    }
  }
}

}  // namespace gpugraph::checks
