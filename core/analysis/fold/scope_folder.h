// Folds the nodes of one scope, taken in one order.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"
#include "core/analysis/fold/fold.h"
#include "core/model/structure.h"

namespace gpugraph::fold {

// `order` has a scope's nodes, dependencies first. `signatures`, by index in the snapshot, is equal
// for nodes that may stand for each other.
std::vector<Block> FoldInOrder(const Structure& structure, absl::Span<const uint32_t> order,
                               absl::Span<const uint64_t> signatures);

}  // namespace gpugraph::fold
