// Decides which node of one graph is which node of another.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/analysis/diff/side.h"

namespace gpugraph::diff {

// Each node's partner in the other graph, or Structure::kNone.
struct Matching {
  Matching(const Side& before, const Side& after)
      : in_after(before.node_count(), Structure::kNone),
        in_before(after.node_count(), Structure::kNone) {}

  void Pair(uint32_t before, uint32_t after) {
    in_after[before] = after;
    in_before[after] = before;
  }

  std::vector<uint32_t> in_after;
  std::vector<uint32_t> in_before;
};

Matching MatchByName(const Side& before, const Side& after);

// Pairs nodes that are still single, within bodies whose containers are partners. With
// `equal_only`, partners must have the same fields.
//
// By order suits graphs that one program made twice. By shape first follows the edges, so it also
// sees through branches that were declared in another order.
enum class Strategy { kByOrder, kByShape };
void MatchTheRest(const Side& before, const Side& after, Strategy strategy, bool equal_only,
                  Matching& matching);

}  // namespace gpugraph::diff
