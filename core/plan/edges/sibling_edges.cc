#include "core/plan/edges/sibling_edges.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/model/topological_order.h"

namespace gpugraph {

absl::Status SiblingEdges::Add(absl::Span<Sibling> batch, const v1::Snapshot& plan) {
  const uint32_t first = count_;
  bool names_later_sibling = false;
  for (uint32_t i = 0; i < batch.size(); ++i) {
    for (const Parent& parent : batch[i].parents)
      names_later_sibling |= parent.sibling >= first + i;
  }
  if (infer_) rank_of_sibling_.resize(first + batch.size());

  uint64_t edges = plan.edges_size();
  for (uint32_t i = 0; i < batch.size(); ++i) {
    if (infer_) AddConflicts(first + i, batch[i], plan);
    if (infer_ && !names_later_sibling) DropImplied(first + i, batch[i]);
    edges += batch[i].parents.size();
    if (edges > kMaxEdges) {
      return absl::ResourceExhaustedError(absl::StrCat(
          "The graph is over the limit of ", Count(kMaxEdges, "edge"),
          ". Where many nodes wait for many others, join them through one empty node."));
    }
  }

  cycle_.clear();
  if (names_later_sibling) {
    const std::vector<uint32_t> order = TopologicalOrder(batch.size(), [&](uint32_t i, auto visit) {
      for (const Parent& parent : batch[i].parents) {
        if (parent.sibling >= first) visit(parent.sibling - first);
      }
    });
    if (order.size() < batch.size()) FindCycle(batch, order);
    for (const uint32_t i : order) {
      if (infer_) DropImplied(first + i, batch[i]);
    }
  }
  count_ += batch.size();
  return absl::OkStatus();
}

void SiblingEdges::AddConflicts(uint32_t number, Sibling& sibling, const v1::Snapshot& plan) {
  scratch_.clear();
  for (int node = sibling.plan_begin; node < sibling.plan_end; ++node) {
    for (const v1::Access& access : plan.nodes(node).accesses()) {
      history_.Record(number, access, scratch_);
    }
  }
  std::ranges::sort(scratch_);
  scratch_.erase(std::unique(scratch_.begin(), scratch_.end()), scratch_.end());

  // Where the author named an edge with data, that edge stands for the pair's order.
  std::ranges::sort(sibling.parents, {}, &Parent::sibling);
  const size_t named = sibling.parents.size();
  for (const uint32_t conflict : scratch_) {
    const auto named_parents = absl::MakeSpan(sibling.parents.data(), named);
    if (conflict == number) continue;
    if (std::ranges::binary_search(named_parents, conflict, {}, &Parent::sibling)) continue;
    sibling.parents.push_back({conflict});
  }
}

void SiblingEdges::DropImplied(uint32_t number, Sibling& sibling) {
  // An edge with data is not full ordering: it implies no other edge, and no other implies it.
  decltype(sibling.parents) kept;
  scratch_.clear();
  for (const Parent& parent : sibling.parents) {
    if (parent.has_data()) {
      kept.push_back(parent);
    } else {
      scratch_.push_back(rank_of_sibling_[parent.sibling]);
    }
  }
  reachability_.KeepLatest(scratch_);
  for (const uint32_t rank : scratch_) kept.push_back({sibling_of_rank_[rank]});
  sibling.parents = std::move(kept);
  rank_of_sibling_[number] = reachability_.Add(scratch_);
  sibling_of_rank_.push_back(number);
}

// Each sibling that the order left out has a parent that it left out, so a walk must repeat itself.
void SiblingEdges::FindCycle(absl::Span<const Sibling> batch, const std::vector<uint32_t>& order) {
  std::vector<bool> ordered(batch.size());
  for (const uint32_t i : order) ordered[i] = true;
  const auto left_out = [&](const Parent& parent) {
    return parent.sibling >= count_ && !ordered[parent.sibling - count_];
  };

  std::vector<bool> walked(batch.size());
  uint32_t at = std::find(ordered.begin(), ordered.end(), false) - ordered.begin();
  while (!walked[at]) {
    walked[at] = true;
    cycle_.push_back(count_ + at);
    at = std::ranges::find_if(batch[at].parents, left_out)->sibling - count_;
  }
  cycle_.erase(cycle_.begin(), std::ranges::find(cycle_, count_ + at));
  std::reverse(cycle_.begin() + 1, cycle_.end());
}

}  // namespace gpugraph
