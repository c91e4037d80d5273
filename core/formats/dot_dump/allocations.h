// Which alloc node an address belongs to, when CUDA gives several the same addresses in turn.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "absl/types/span.h"
#include "core/formats/dot_dump/regions.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::dump {

inline constexpr uint32_t kNoAllocation = std::numeric_limits<uint32_t>::max();

// For each use, the index of the kAlloc use whose memory it names, or kNoAllocation. That is the
// latest allocation of its address that the graph orders before it. Failing that it is the nearest,
// so that the checks can report the missing order. `ends` has one past each use's last byte.
std::vector<uint32_t> FindAllocations(absl::Span<const AddressUse> uses,
                                      absl::Span<const uint64_t> ends,
                                      const v1::Snapshot& snapshot);

}  // namespace gpugraph::dump
