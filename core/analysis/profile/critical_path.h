// The longest chain of dependent nodes, through children, branches and loops.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/model/structure.h"

namespace gpugraph {

struct WeighedPath {
  // In order. A container is followed by the path through its bodies.
  std::vector<uint32_t> ids;
  uint64_t weight = 0;
};

// `weights` has each node's share of an average launch, by index. So a loop's passes are already
// counted, and the bodies of a conditional add up, each as often as it was taken.
WeighedPath CriticalPath(const Structure& structure, absl::Span<const uint64_t> weights);

// Without timings: the ids of the chain with the most nodes, through the longest body of each
// container. Nodes on or after a cycle are left out.
std::vector<uint32_t> CriticalPath(const v1::Snapshot& snapshot);

}  // namespace gpugraph
