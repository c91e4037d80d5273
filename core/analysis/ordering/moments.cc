#include "core/analysis/ordering/moments.h"

#include <algorithm>
#include <queue>

namespace gpugraph {

Moment Moments::Add(absl::Span<const Moment> parents) {
  const Moment added = search_.Add(parents);
  labels_.emplace_back();
  for (const Moment parent : parents) {
    labels_[parent].next_join = std::min(labels_[parent].next_join, added);
    edges_.emplace_back(parent, added);
  }
  return added;
}

void Moments::Seal() {
  LabelForest();
  LabelMirrorAndJoins();
  edges_.clear();
  edges_.shrink_to_fit();
}

void Moments::LabelForest() {
  std::vector<Moment> parent(labels_.size(), kNoMoment);
  std::vector<uint32_t> depth(labels_.size());
  for (const auto& [from, to] : edges_) {
    if (depth[from] < depth[to]) continue;
    depth[to] = depth[from] + 1;
    parent[to] = from;
  }
  for (Moment moment = labels_.size(); moment-- > 0;) {
    if (parent[moment] != kNoMoment) labels_[parent[moment]].subtree += labels_[moment].subtree;
  }
  uint32_t next_root = 0;
  std::vector<uint32_t> next_child(labels_.size());
  for (Moment moment = 0; moment < labels_.size(); ++moment) {
    uint32_t& next = parent[moment] == kNoMoment ? next_root : next_child[parent[moment]];
    labels_[moment].preorder = next;
    next_child[moment] = next + 1;
    next += labels_[moment].subtree;
  }
}

void Moments::LabelMirrorAndJoins() {
  std::vector<uint32_t> parents_left(labels_.size());
  for (const auto& [from, to] : edges_) ++parents_left[to];
  std::priority_queue<Moment> ready;
  for (Moment moment = labels_.size(); moment-- > 0;) {
    Moment& next = labels_[moment].next_join;
    if (next != kNoMoment && parents_left[next] == 1) next = labels_[next].next_join;
    if (parents_left[moment] == 0) ready.push(moment);
  }
  std::ranges::sort(edges_);
  for (uint32_t place = 0; !ready.empty(); ++place) {
    const Moment moment = ready.top();
    ready.pop();
    labels_[moment].mirror = place;
    for (const auto& [from, to] :
         std::ranges::equal_range(edges_, moment, {}, &std::pair<Moment, Moment>::first)) {
      if (--parents_left[to] == 0) ready.push(to);
    }
  }
}

bool Moments::NoLater(Moment a, Moment b) {
  const Label& from = labels_[a];
  const Label& to = labels_[b];
  if (a > b || from.mirror > to.mirror) return false;
  if (from.preorder <= to.preorder && to.preorder < from.preorder + from.subtree) return true;
  return search_.Reaches(a, b);
}

Moment Moments::Join(Moment a, Moment b, Moment bound) {
  // Branches that fork together tend to meet within a few joins.
  constexpr int kJoinsTried = 8;
  Moment candidate = std::max(a, b);
  for (int tried = 0; tried < kJoinsTried && candidate < bound; ++tried) {
    if (NoLater(std::min(a, b), candidate)) return NoLater(candidate, bound) ? candidate : bound;
    candidate = labels_[candidate].next_join;
  }
  return bound;
}

void Moments::KeepLatest(std::vector<Moment>& moments) {
  // For a few, the labels are quicker than one search for all.
  constexpr size_t kFew = 4;
  if (moments.size() > kFew) return search_.KeepLatest(moments);
  std::ranges::sort(moments);
  for (auto moment = moments.begin(); moment != moments.end();) {
    const bool early = std::any_of(moment + 1, moments.end(),
                                   [&](Moment later) { return NoLater(*moment, later); });
    moment = early ? moments.erase(moment) : moment + 1;
  }
}

}  // namespace gpugraph
