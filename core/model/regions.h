// Addresses become numbered regions, so that the snapshot of a dump or a recording holds none.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "core/model/allocations.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

struct Placement {
  // One of the snapshot's. Null only for a kArgument that lies in no region.
  v1::SnapshotBuffer* buffer = nullptr;
  uint64_t offset = 0;
  // How far the use reaches from there. At least 1.
  uint64_t size = 1;
};

// Adds the snapshot's buffers, points its nodes' operands at them and gives those their accesses.
// Each known region and each alloc node has a buffer of its own; other uses share one where they
// overlap. Buffers are numbered in the order of `uses`, which must be that of their nodes. The
// snapshot has its edges by now, as graph memory is reused along them. Returns each use's place.
std::vector<Placement> AssignRegions(absl::Span<const AddressUse> uses, v1::Snapshot& snapshot);

// The operand of a copy or a memset.
const v1::MemoryRef& OperandOf(AddressUse::Role role, const v1::SnapshotNode& node);
v1::MemoryRef& MutableOperandOf(AddressUse::Role role, v1::SnapshotNode& node);

}  // namespace gpugraph
