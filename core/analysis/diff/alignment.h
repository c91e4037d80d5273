// Lines up two sequences with few insertions, removals and replacements.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "absl/types/span.h"

namespace gpugraph::diff {

// The indexes of the equal items that line up, ascending in both. The edits are the fewest possible
// unless they number in the hundreds; then the time stays linear and the result is approximate.
std::vector<std::pair<uint32_t, uint32_t>> Align(absl::Span<const uint64_t> a,
                                                 absl::Span<const uint64_t> b);

}  // namespace gpugraph::diff
