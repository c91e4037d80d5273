// Addresses become numbered regions, so that a snapshot holds none.
#pragma once

#include "absl/types/span.h"
#include "core/model/allocations.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::dump {

// Adds the snapshot's buffers, and points its nodes' parameters and accesses at them. Each alloc
// node has a buffer of its own; other uses share one where they overlap. Buffers are numbered in
// the order of `uses`, which must be that of their nodes.
void AssignRegions(absl::Span<const AddressUse> uses, v1::Snapshot& snapshot);

}  // namespace gpugraph::dump
