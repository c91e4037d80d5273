#include "core/analysis/diff/sliding.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"

namespace gpugraph::diff {
namespace {

// How many edges one single node may look at in each direction, which keeps the time linear.
constexpr int64_t kSlideBudget = 1024;

using EdgeSet = absl::flat_hash_set<std::pair<uint32_t, uint32_t>>;

EdgeSet EdgeSetOf(const Structure& structure) {
  EdgeSet edges;
  for (int edge = 0; edge < structure.snapshot().edges_size(); ++edge) {
    edges.emplace(structure.From(edge), structure.To(edge));
  }
  return edges;
}

class Slider {
 public:
  Slider(const Side& mine, std::vector<uint32_t>& partners, const Structure& other,
         std::vector<uint32_t>& other_partners)
      : mine_(mine),
        partners_(partners),
        other_partners_(other_partners),
        own_edges_(EdgeSetOf(mine.structure())),
        other_edges_(EdgeSetOf(other)) {}

  void Slide(absl::Span<const uint32_t> nodes, int64_t start) {
    int64_t best = start;
    int64_t best_gain = 0;
    for (const int step : {-1, 1}) {
      int64_t at = start;
      int64_t gain = 0;
      for (int64_t budget = kSlideBudget; CanTrade(nodes, at, at + step, budget); at += step) {
        gain -= EdgesExplained(nodes[at], nodes[at + step]);
        Trade(nodes[at], nodes[at + step]);
        gain += EdgesExplained(nodes[at + step], nodes[at]);
        if (gain > best_gain) {
          best = at + step;
          best_gain = gain;
        }
      }
      Move(nodes, at, start);
    }
    Move(nodes, start, best);
  }

 private:
  bool CanTrade(absl::Span<const uint32_t> nodes, int64_t at, int64_t next, int64_t& budget) const {
    if (next < 0 || next == std::ssize(nodes)) return false;
    const Structure& structure = mine_.structure();
    for (const uint32_t node : {nodes[at], nodes[next]}) {
      budget -= (1 + structure.EdgesInto(node).size()) * (1 + structure.EdgesOutOf(node).size());
    }
    return budget > 0 && partners_[nodes[next]] != Structure::kNone &&
           structure.node(nodes[at]).bodies().empty() &&
           mine_.content()[nodes[next]] == mine_.content()[nodes[at]];
  }

  void Trade(uint32_t single, uint32_t matched) {
    std::swap(partners_[single], partners_[matched]);
    other_partners_[partners_[single]] = single;
  }

  void Move(absl::Span<const uint32_t> nodes, int64_t from, int64_t to) {
    const int step = from < to ? 1 : -1;
    for (; from != to; from += step) Trade(nodes[from], nodes[from + step]);
  }

  bool JoinedInOther(uint32_t from, uint32_t to) const {
    return other_edges_.contains({partners_[from], partners_[to]});
  }

  // The edges of both graphs, around these two nodes, that would not be changes of their own.
  int64_t EdgesExplained(uint32_t single, uint32_t matched) const {
    const Structure& graph = mine_.structure();
    int64_t count = graph.EdgesInto(single).size() + graph.EdgesOutOf(single).size();
    for (const uint32_t in : graph.EdgesInto(single)) {
      for (const uint32_t out : graph.EdgesOutOf(single)) {
        const bool direct = own_edges_.contains({graph.From(in), graph.To(out)});
        if (!direct && JoinedInOther(graph.From(in), graph.To(out))) ++count;
      }
    }
    for (const auto edges : {graph.EdgesInto(matched), graph.EdgesOutOf(matched)}) {
      for (const uint32_t edge : edges) {
        if (JoinedInOther(graph.From(edge), graph.To(edge))) count += 2;
      }
    }
    return count;
  }

  const Side& mine_;
  std::vector<uint32_t>& partners_;
  std::vector<uint32_t>& other_partners_;
  const EdgeSet own_edges_;
  const EdgeSet other_edges_;
};

void SlideOneSide(const Side& mine, std::vector<uint32_t>& partners, const Side& other,
                  std::vector<uint32_t>& other_partners) {
  if (std::ranges::count(partners, Structure::kNone) == 0) return;
  Slider slider(mine, partners, other.structure(), other_partners);
  for (const Structure::Scope& scope : mine.structure().scopes()) {
    for (size_t at = 0; at < scope.nodes.size(); ++at) {
      if (partners[scope.nodes[at]] == Structure::kNone) slider.Slide(scope.nodes, at);
    }
  }
}

}  // namespace

void SlideSingles(const Side& before, const Side& after, Matching& matching) {
  SlideOneSide(before, matching.in_after, after, matching.in_before);
  SlideOneSide(after, matching.in_before, before, matching.in_after);
}

}  // namespace gpugraph::diff
