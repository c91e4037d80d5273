// Addresses become numbered regions, so that a snapshot holds none.
#pragma once

#include <cstdint>

#include "absl/types/span.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::dump {

struct AddressUse {
  enum Role : uint8_t { kSource, kDestination, kMemset, kAlloc, kFree };

  uint32_t node = 0;  // its index in the snapshot
  Role role = kSource;
  uint64_t address = 0;  // for an array, its handle
  v1::MemoryKind memory = v1::MEMORY_KIND_UNSPECIFIED;
};

// Adds the snapshot's buffers, and points its nodes' parameters and accesses at them. Each alloc
// node has a buffer of its own; other uses share one where they overlap. Buffers are numbered in
// the order of `uses`, which must be that of their nodes.
void AssignRegions(absl::Span<const AddressUse> uses, v1::Snapshot& snapshot);

}  // namespace gpugraph::dump
