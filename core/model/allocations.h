// Which region an address belongs to, when CUDA gives several alloc nodes the same addresses in
// turn.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "absl/types/span.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

struct AddressUse {
  enum Role : uint8_t { kSource, kDestination, kMemset, kArgument, kAlloc, kFree };

  uint32_t node = 0;  // its index in the snapshot
  Role role = kSource;
  uint64_t address = 0;  // for an array, its handle
  v1::MemoryKind memory = v1::MEMORY_KIND_UNSPECIFIED;
};

inline constexpr uint32_t kNoAllocation = std::numeric_limits<uint32_t>::max();

// For each use, the use whose address its region starts at: that of its alloc node, or else the
// lowest of those that overlap it. A kArgument, which may be no address at all, has only the first
// kind or kNoAllocation. `ends` has one past each use's last byte, and an owner's is extended.
std::vector<uint32_t> FindOwners(absl::Span<const AddressUse> uses, std::vector<uint64_t>& ends,
                                 const v1::Snapshot& snapshot);

// Gives an alloc or free node its parameters and its access.
void SetAllocation(const v1::SnapshotBuffer& buffer, uint64_t known_bytes, v1::SnapshotNode& node);

}  // namespace gpugraph
