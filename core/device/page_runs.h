// The pages that must be mapped for memory to lie at given addresses.
#pragma once

#include <algorithm>
#include <vector>

#include "absl/types/span.h"
#include "core/model/footprint.h"

namespace gpugraph {

// In order, and no two abut.
inline std::vector<ByteRange> PageRuns(absl::Span<const ByteRange> ranges, uint64_t page) {
  std::vector<ByteRange> sorted(ranges.begin(), ranges.end());
  std::ranges::sort(sorted, {}, &ByteRange::begin);
  std::vector<ByteRange> runs;
  for (const ByteRange& range : sorted) {
    const ByteRange pages{range.begin / page * page, (range.end + page - 1) / page * page};
    if (runs.empty() || runs.back().end < pages.begin) runs.push_back(pages);
    runs.back().end = std::max(runs.back().end, pages.end);
  }
  return runs;
}

}  // namespace gpugraph
