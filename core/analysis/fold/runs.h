// The stretches of a sequence that repeat a pattern.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/types/span.h"

namespace gpugraph::fold {

// [begin, end) holds at least two whole periods, and may end in part of another.
struct Run {
  uint32_t begin = 0;
  uint32_t end = 0;
  uint32_t period = 1;

  uint32_t copies() const { return (end - begin) / period; }
  bool operator==(const Run&) const = default;
};

// Every run that cannot be extended, with its shortest period. Runs may overlap.
std::vector<Run> FindRuns(absl::Span<const uint64_t> tokens);

}  // namespace gpugraph::fold
