// Whether a built graph can follow a new plan node by node, and if not, why.
#pragma once

#include <optional>
#include <string>

#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// Nothing if both plans have the same nodes in the same places, with the same edges, and each
// node's change is one that an instance can take.
std::optional<std::string> RebuildReason(const v1::Snapshot& before, const v1::Snapshot& after);

bool SameParameters(const v1::SnapshotNode& a, const v1::SnapshotNode& b);

// Whether the instance must skip it. A memset is disabled by its parameters instead.
inline bool IsSwitchedOff(const v1::SnapshotNode& node) {
  return node.disabled() && !node.has_memset();
}

}  // namespace gpugraph
