#include "core/analysis/diff/shape_matcher.h"

#include <algorithm>

namespace gpugraph::diff {
namespace {

using KeyedNodes = std::vector<std::pair<uint64_t, uint32_t>>;

std::vector<uint32_t> Neighbours(const Structure& structure, uint32_t node, bool upstream) {
  std::vector<uint32_t> nodes;
  for (const uint32_t edge : upstream ? structure.EdgesInto(node) : structure.EdgesOutOf(node)) {
    nodes.push_back(upstream ? structure.From(edge) : structure.To(edge));
  }
  return nodes;
}

// A sum, so that the order of the edges does not matter.
uint64_t SumOver(const Structure& structure, uint32_t node, bool upstream, const Keys& keys) {
  uint64_t sum = 0;
  for (const uint32_t edge : upstream ? structure.EdgesInto(node) : structure.EdgesOutOf(node)) {
    sum += keys[upstream ? structure.From(edge) : structure.To(edge)];
  }
  return sum;
}

// Mixes into each key those of all the nodes upstream, or downstream.
Keys Sweep(const Structure& structure, Keys keys, bool upstream) {
  for (uint32_t scope = 0; scope < structure.scopes().size(); ++scope) {
    std::vector<uint32_t> order = structure.Order(scope);
    if (!upstream) std::ranges::reverse(order);
    for (const uint32_t node : order) {
      keys[node] = Mix(keys[node], SumOver(structure, node, upstream, keys));
    }
  }
  return keys;
}

KeyedNodes SortedSingles(absl::Span<const uint32_t> nodes, const Keys& keys,
                         const std::vector<uint32_t>& partners) {
  KeyedNodes singles;
  for (const uint32_t node : nodes) {
    if (partners[node] == Structure::kNone) singles.emplace_back(keys[node], node);
  }
  std::ranges::sort(singles);
  return singles;
}

bool SharesKey(const KeyedNodes& sorted, size_t index) {
  return (index > 0 && sorted[index - 1].first == sorted[index].first) ||
         (index + 1 < sorted.size() && sorted[index + 1].first == sorted[index].first);
}

}  // namespace

ShapeMatcher::ShapeMatcher(const Side& before, const Side& after, Matching& matching)
    : before_(before.structure()),
      after_(after.structure()),
      before_keys_(ViewsOf(before)),
      after_keys_(ViewsOf(after)),
      matching_(matching) {}

ShapeMatcher::Views ShapeMatcher::ViewsOf(const Side& side) {
  const Structure& structure = side.structure();
  Views views;
  views[kAlone] = side.deep();
  views[kUpstream] = Sweep(structure, side.deep(), /*upstream=*/true);
  views[kDownstream] = Sweep(structure, side.deep(), /*upstream=*/false);
  // Each sweep carries what the last one saw around one more bend.
  views[kBothWays] = views[kUpstream];
  for (const bool upstream : {false, true, false, true}) {
    views[kBothWays] = Sweep(structure, views[kBothWays], upstream);
  }
  for (uint32_t node = 0; node < side.node_count(); ++node) {
    views[kNeighbours].push_back(
        Mix(Mix(side.deep()[node], SumOver(structure, node, true, side.deep())),
            SumOver(structure, node, false, side.deep())));
  }
  return views;
}

void ShapeMatcher::Match(absl::Span<const uint32_t> a, absl::Span<const uint32_t> b) {
  for (const uint32_t node : a) {
    const uint32_t partner = matching_.in_after[node];
    if (partner != Structure::kNone) fresh_.emplace_back(node, partner);
  }
  Spread();
  for (const View view : {kBothWays, kUpstream, kDownstream, kNeighbours, kAlone}) {
    PairEqual(a, b, view, Role::kUniqueSeeds);
    if (view == kBothWays) PairEqual(a, b, view, Role::kAnySeeds);
  }
}

void ShapeMatcher::PairEqual(absl::Span<const uint32_t> a, absl::Span<const uint32_t> b, View view,
                             Role role) {
  const KeyedNodes left = SortedSingles(a, before_keys_[view], matching_.in_after);
  if (left.empty()) return;
  const KeyedNodes right = SortedSingles(b, after_keys_[view], matching_.in_before);
  for (size_t i = 0, j = 0; i < left.size() && j < right.size();) {
    if (left[i].first < right[j].first || matching_.in_after[left[i].second] != Structure::kNone) {
      ++i;
    } else if (right[j].first < left[i].first ||
               matching_.in_before[right[j].second] != Structure::kNone ||
               (role == Role::kUniqueSeeds && (SharesKey(left, i) || SharesKey(right, j)))) {
      ++j;
    } else {
      matching_.Pair(left[i].second, right[j].second);
      fresh_.emplace_back(left[i].second, right[j].second);
      if (role == Role::kAnySeeds) Spread();
    }
  }
  if (role == Role::kUniqueSeeds) Spread();
}

void ShapeMatcher::Spread() {
  for (; !fresh_.empty(); fresh_.pop_front()) {
    for (const bool upstream : {true, false}) {
      const std::vector<uint32_t> a = Neighbours(before_, fresh_.front().first, upstream);
      const std::vector<uint32_t> b = Neighbours(after_, fresh_.front().second, upstream);
      for (const View view : {kBothWays, upstream ? kUpstream : kDownstream, kNeighbours, kAlone}) {
        PairEqual(a, b, view, Role::kSpreading);
      }
    }
  }
}

}  // namespace gpugraph::diff
