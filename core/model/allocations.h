// Which region an address belongs to, when CUDA gives several alloc nodes the same addresses in
// turn.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "absl/types/span.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// Memory that was allocated outside the graph, and whose bounds are known.
struct KnownRegion {
  uint64_t base = 0;
  // All but its name.
  v1::SnapshotBuffer buffer;
};

struct AddressUse {
  // The first five are a node's own operands. kArgument is a word that a kernel takes, which may be
  // no address at all, and kMeasured is the start of what a kernel was seen to touch.
  enum Role : uint8_t { kSource, kDestination, kMemset, kAlloc, kFree, kArgument, kMeasured };

  uint32_t node = 0;  // its index in the snapshot
  Role role = kSource;
  uint64_t address = 0;  // for an array, its handle
  v1::MemoryKind memory = v1::MEMORY_KIND_UNSPECIFIED;
  // Only for kMeasured. An operand's size is in its node.
  uint64_t size = 0;
  const KnownRegion* region = nullptr;
};

inline constexpr uint32_t kNoAllocation = std::numeric_limits<uint32_t>::max();

// For each use, the use whose address its region starts at: that of its alloc node, or else the
// lowest of those that overlap it. A kArgument has only the first kind, and a use with a `region`
// neither: those get kNoAllocation. `ends` has one past each use's last byte, and an owner's is
// extended.
std::vector<uint32_t> FindOwners(absl::Span<const AddressUse> uses, std::vector<uint64_t>& ends,
                                 const v1::Snapshot& snapshot);

}  // namespace gpugraph
