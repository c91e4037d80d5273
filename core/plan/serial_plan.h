// Plans that run one node at a time: as a reference, and to trace a fault or a hang to its node.
#pragma once

#include "absl/strings/string_view.h"
#include "gpugraph/v1/resources.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// A marker: it sets one element of a buffer that has the value's type.
v1::KernelParameters FillKernel(const v1::Scalar& value, const std::string& buffer,
                                uint64_t element);

// The same nodes, with each body a chain in build order.
v1::Snapshot SerialPlan(const v1::Snapshot& plan);

// The buffer that a trail's markers write: zeroed host memory, which outlives a fault. No user's
// buffer can have its name.
v1::SnapshotBuffer TrailBuffer(const v1::Snapshot& plan);
// As SerialPlan, with a marker kernel before and after each node.
v1::Snapshot TrailPlan(const v1::Snapshot& plan);
// The node and finished nodes that the contents of the trail's buffer show.
v1::Fault ReadTrail(const v1::Snapshot& plan, absl::string_view marks);

}  // namespace gpugraph
