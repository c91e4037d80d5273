// Pairs equal nodes by what lies upstream and downstream of them, whatever their order.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "absl/types/span.h"
#include "core/analysis/diff/matching.h"
#include "core/analysis/diff/side.h"

namespace gpugraph::diff {

class ShapeMatcher {
 public:
  ShapeMatcher(const Side& before, const Side& after, Matching& matching);

  // For the nodes of two bodies that correspond.
  void Match(absl::Span<const uint32_t> a, absl::Span<const uint32_t> b);

 private:
  // What a node's key covers besides the node itself.
  enum View { kBothWays, kUpstream, kDownstream, kNeighbours, kAlone, kViewCount };
  using Views = std::array<Keys, kViewCount>;
  enum class Role { kUniqueSeeds, kAnySeeds, kSpreading };

  static Views ViewsOf(const Side& side);
  // Pairs the single nodes that have equal keys. A seed spreads before the next is paired, which
  // keeps the choices among identical branches consistent.
  void PairEqual(absl::Span<const uint32_t> a, absl::Span<const uint32_t> b, View view, Role role);
  // Pairs the neighbours of new pairs, and theirs.
  void Spread();

  const Structure& before_;
  const Structure& after_;
  const Views before_keys_;
  const Views after_keys_;
  Matching& matching_;
  std::deque<std::pair<uint32_t, uint32_t>> fresh_;
};

}  // namespace gpugraph::diff
