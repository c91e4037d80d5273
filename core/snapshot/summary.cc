#include "core/snapshot/summary.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/model/describe.h"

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
      for (uint32_t body = 0; body < structure.BodyCount(node); ++body) {
        deepest_body = std::max(deepest_body, scope_depth[structure.BodyScope(node, body)]);
      }
      path[node] += 1 + deepest_body;
      scope_depth[scope] = std::max(scope_depth[scope], path[node]);
      summary.set_width(std::max(summary.width(), ++level_sizes[level[node]]));
    }
  }
  summary.set_depth(scope_depth[Structure::kTopLevel]);
}

uint64_t BytesCopiedBy(const v1::SnapshotNode& node) {
  const v1::Extent& extent = node.memcpy().extent();
  return node.disabled() ? 0 : extent.width_bytes() * extent.height() * extent.depth();
}

uint64_t BytesSetBy(const v1::SnapshotNode& node) {
  const v1::MemsetParameters& memset = node.memset();
  return node.disabled() ? 0 : memset.width() * memset.element_size() * memset.height();
}

}  // namespace

void Recount(const v1::SnapshotNode& before, const v1::SnapshotNode& after, v1::Summary& summary) {
  summary.set_bytes_copied(summary.bytes_copied() - BytesCopiedBy(before) + BytesCopiedBy(after));
  summary.set_bytes_set(summary.bytes_set() - BytesSetBy(before) + BytesSetBy(after));
}

void Summarizer::Add(const v1::SnapshotNode& node) {
  ++kinds_[node.kind()];
  ++sources_[node.access_source()];
  bytes_copied_ += BytesCopiedBy(node);
  bytes_set_ += BytesSetBy(node);
}

void Summarizer::Merge(const Summarizer& other) {
  for (const auto& [kind, count] : other.kinds_) kinds_[kind] += count;
  for (const auto& [source, count] : other.sources_) sources_[source] += count;
  bytes_copied_ += other.bytes_copied_;
  bytes_set_ += other.bytes_set_;
}

v1::Summary Summarizer::Finish(const v1::Snapshot& rest, const Structure& structure) && {
  v1::Summary summary;
  *summary.mutable_info() = rest.info();
  summary.set_total_edges(rest.edges_size());
  summary.set_total_roots(rest.root_ids_size());
  summary.set_total_edges_with_data(std::ranges::count_if(rest.edges(), HasData));
  for (const auto& [kind, count] : kinds_) {
    (*summary.mutable_nodes_by_kind())[KindName(kind)] += count;
    summary.set_total_nodes(summary.total_nodes() + count);
  }
  summary.set_bytes_copied(bytes_copied_);
  summary.set_bytes_set(bytes_set_);
  summary.set_nodes_with_guessed_accesses(sources_[v1::ACCESS_SOURCE_GUESSED]);
  summary.set_nodes_with_unknown_accesses(sources_[v1::ACCESS_SOURCE_UNSPECIFIED]);

  const v1::Topology& reported = rest.info().reported();
  summary.set_nodes_complete(summary.total_nodes() == reported.nodes());
  summary.set_edges_complete(summary.total_edges() == reported.edges());
  summary.set_roots_complete(summary.total_roots() == reported.roots());
  MeasureShape(structure, summary);
  return summary;
}

v1::Summary Summarize(const v1::Snapshot& snapshot) {
  Summarizer summarizer;
  for (const v1::SnapshotNode& node : snapshot.nodes()) summarizer.Add(node);
  return std::move(summarizer).Finish(snapshot, Structure(snapshot));
}

}  // namespace gpugraph
