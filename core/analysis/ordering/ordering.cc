#include "core/analysis/ordering/ordering.h"

#include <algorithm>

namespace gpugraph {

Ordering::Ordering(const Structure& structure)
    : structure_(structure), places_(structure.node_count()) {
  order_.reserve(structure.node_count());
  AddScope(Structure::kTopLevel, Structure::kNone);
}

Ordering::Moment Ordering::AddMoment(absl::Span<const Moment> parents) {
  const Moment added = moments_.Add(parents);
  first_child_.push_back(Structure::kNone);
  for (const Moment parent : parents) first_child_[parent] = std::min(first_child_[parent], added);
  return added;
}

std::vector<Ordering::Moment> Ordering::AddScope(uint32_t scope, Moment gate) {
  std::vector<uint32_t> nodes = structure_.Order(scope);
  if (const auto& declared = structure_.scopes()[scope].nodes; nodes.size() < declared.size()) {
    acyclic_ = false;
    nodes = declared;
  }
  std::vector<Moment> parents;
  std::vector<Moment> ends;
  for (const uint32_t node : nodes) {
    parents.clear();
    for (const uint32_t edge : structure_.EdgesInto(node)) {
      if (Release(edge) != Structure::kNone) parents.push_back(Release(edge));
    }
    if (parents.empty() && gate != Structure::kNone) parents.push_back(gate);
    AddNode(node, parents);
  }
  for (const uint32_t node : nodes) {
    if (first_child_[places_[node].end] == Structure::kNone) ends.push_back(places_[node].end);
  }
  if (ends.empty()) ends.push_back(gate);
  return ends;
}

void Ordering::AddNode(uint32_t node, absl::Span<const Moment> parents) {
  Place& place = places_[node];
  place.rank = order_.size();
  order_.push_back(node);
  place.start = AddMoment(parents);
  const bool releases_early = std::ranges::any_of(
      structure_.EdgesOutOf(node), [&](uint32_t edge) { return HasData(structure_.edge(edge)); });
  place.done = releases_early ? AddMoment({place.start}) : place.start;
  Moment gate = place.done;
  for (int body = 0; body < structure_.node(node).bodies_size(); ++body) {
    gate = AddMoment(AddScope(structure_.BodyScope(node, body), gate));
  }
  place.end = gate;
  place.end_rank = order_.size();
}

Ordering::Moment Ordering::Release(uint32_t edge) const {
  const Place& from = places_[structure_.From(edge)];
  return HasData(structure_.edge(edge)) ? from.start : from.end;
}

std::vector<uint32_t> Ordering::RedundantEdgesInto(uint32_t node) {
  const absl::Span<const uint32_t> edges = structure_.EdgesInto(node);
  if (edges.size() < 2) return {};
  std::vector<Moment> needed;
  for (const uint32_t edge : edges) needed.push_back(Release(edge));
  moments_.KeepLatest(needed);
  std::vector<uint32_t> redundant;
  for (const uint32_t edge : edges) {
    if (!HasData(structure_.edge(edge)) && !std::ranges::binary_search(needed, Release(edge))) {
      redundant.push_back(edge);
    }
  }
  return redundant;
}

Ordering::Moment Ordering::Join(Moment a, Moment b, Moment bound) {
  // Branches that fork together tend to meet within a few steps.
  constexpr int kSteps = 8;
  Moment candidate = std::max(a, b);
  for (int step = 0; step < kSteps && candidate < bound; ++step) {
    if (NoLater(std::min(a, b), candidate)) return NoLater(candidate, bound) ? candidate : bound;
    candidate = first_child_[candidate];
  }
  return bound;
}

std::pair<uint32_t, uint32_t> SiblingsAbove(const Structure& structure, uint32_t a, uint32_t b) {
  const auto depth = [&](uint32_t node) {
    return structure.scopes()[structure.ScopeOf(node)].depth;
  };
  while (structure.ScopeOf(a) != structure.ScopeOf(b)) {
    uint32_t& deeper = depth(a) > depth(b) ? a : b;
    deeper = structure.ContainerOf(deeper);
  }
  return {a, b};
}

}  // namespace gpugraph
