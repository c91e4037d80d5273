#include "core/snapshot/summary.h"

#include <algorithm>
#include <map>
#include <vector>

#include "core/graph/describe.h"
#include "core/graph/structure.h"

namespace gpugraph {
namespace {

void MeasureShape(const Structure& structure, v1::Summary& summary) {
  std::vector<uint64_t> scope_depth(structure.scopes().size());
  std::vector<uint64_t> path(structure.node_count());
  std::vector<uint32_t> level(structure.node_count());
  // Backwards, so that bodies are measured before their containers.
  for (uint32_t scope = structure.scopes().size(); scope-- > 0;) {
    std::vector<uint64_t> level_sizes(structure.scopes()[scope].nodes.size());
    for (const uint32_t node : structure.Order(scope)) {
      for (const uint32_t edge : structure.EdgesInto(node)) {
        path[node] = std::max(path[node], path[structure.From(edge)]);
        level[node] = std::max(level[node], level[structure.From(edge)] + 1);
      }
      uint64_t deepest_body = 0;
      for (int body = 0; body < structure.node(node).bodies_size(); ++body) {
        deepest_body = std::max(deepest_body, scope_depth[structure.BodyScope(node, body)]);
      }
      path[node] += 1 + deepest_body;
      scope_depth[scope] = std::max(scope_depth[scope], path[node]);
      summary.set_width(std::max(summary.width(), ++level_sizes[level[node]]));
    }
  }
  summary.set_depth(scope_depth[Structure::kTopLevel]);
}

void CountNodes(const v1::Snapshot& snapshot, v1::Summary& summary) {
  std::map<v1::NodeKind, uint64_t> kinds;
  std::map<v1::AccessSource, uint64_t> sources;
  for (const v1::SnapshotNode& node : snapshot.nodes()) {
    ++kinds[node.kind()];
    ++sources[node.access_source()];
    if (node.disabled()) continue;
    const v1::Extent& extent = node.memcpy().extent();
    const v1::MemsetParameters& memset = node.memset();
    summary.set_bytes_copied(summary.bytes_copied() +
                             extent.width_bytes() * extent.height() * extent.depth());
    summary.set_bytes_set(summary.bytes_set() +
                          memset.width() * memset.element_size() * memset.height());
  }
  for (const auto& [kind, count] : kinds) {
    (*summary.mutable_nodes_by_kind())[KindName(kind)] += count;
  }
  summary.set_nodes_with_guessed_accesses(sources[v1::ACCESS_SOURCE_GUESSED]);
  summary.set_nodes_with_unknown_accesses(sources[v1::ACCESS_SOURCE_UNSPECIFIED]);
}

}  // namespace

v1::Summary Summarize(const v1::Snapshot& snapshot) {
  v1::Summary summary;
  *summary.mutable_info() = snapshot.info();
  summary.set_total_nodes(snapshot.nodes_size());
  summary.set_total_edges(snapshot.edges_size());
  summary.set_total_roots(snapshot.root_ids_size());
  summary.set_total_edges_with_data(std::ranges::count_if(snapshot.edges(), HasData));

  const v1::Topology& reported = snapshot.info().reported();
  summary.set_nodes_complete(summary.total_nodes() == reported.nodes());
  summary.set_edges_complete(summary.total_edges() == reported.edges());
  summary.set_roots_complete(summary.total_roots() == reported.roots());

  CountNodes(snapshot, summary);
  MeasureShape(Structure(snapshot), summary);
  return summary;
}

}  // namespace gpugraph
