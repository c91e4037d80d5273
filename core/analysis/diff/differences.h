// The differences that remain once the nodes of two graphs are matched.
#pragma once

#include <cstdint>
#include <vector>

#include "core/analysis/diff/matching.h"
#include "core/analysis/diff/side.h"
#include "gpugraph/v1/diff.pb.h"

namespace gpugraph::diff {

// A node or an edge, by its index in each graph that has it.
struct Difference {
  v1::ChangeKind kind;
  uint32_t before = Structure::kNone;
  uint32_t after = Structure::kNone;
};

// An added or removed node stands for all that it holds and for the edges that splice it in or out.
std::vector<Difference> FindDifferences(const Side& before, const Side& after,
                                        const Matching& matching);

// Whether two partners lie in bodies that do not correspond.
bool Moved(const Side& before, const Side& after, const Matching& matching, uint32_t before_node);

}  // namespace gpugraph::diff
