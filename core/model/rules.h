// What CUDA refuses to build, as functions of one node. The planner turns a broken rule into an
// error and the checks turn it into a finding, so both say the same thing.
//
// Each returns sentences that name the node and say how to mend it, or nothing if all is well.
#pragma once

#include <optional>
#include <string>

#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// The launch limits that every CUDA device since compute capability 3.0 shares, with every feature.
const v1::Capabilities& CommonCapabilities();

// For a node anywhere below a conditional node, children in between included.
std::optional<std::string> BodyProblem(const v1::SnapshotNode& node);
// For a node anywhere below a child node.
std::optional<std::string> ChildProblem(const v1::SnapshotNode& node);
// For a kernel node: its grid, block, cluster and shared memory.
std::optional<std::string> LaunchSizeProblem(const v1::SnapshotNode& node,
                                             const v1::Capabilities& limits);
// The field of the kernel's spec that such a problem lies in.
const char* LaunchSizeField(const v1::KernelParameters& kernel, const v1::Capabilities& limits);
// For one of the node's accesses to `buffer`. A buffer of unknown size has no bounds.
std::optional<std::string> BoundsProblem(const v1::SnapshotNode& node, const v1::Access& access,
                                         const v1::SnapshotBuffer& buffer);

}  // namespace gpugraph
