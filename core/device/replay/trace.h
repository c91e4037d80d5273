// Runs a capsule from its start, with a checksum after each node.
#pragma once

#include "core/device/live_graph.h"
#include "core/device/replay/loaded_capsule.h"

namespace gpugraph::capsule {

// As the RPC StepCapsule. `fault` gets the node of a step that faults.
absl::Status Trace(LoadedCapsule& capsule, const v1::StepCapsuleRequest& request,
                   absl::Duration timeout, v1::StepCapsuleResponse& response, v1::Fault& fault);

// Adds `diverges`, if two runs of it differ. `graph` is built from its plan.
absl::Status CompareTwoRuns(LoadedCapsule& capsule, LiveGraph& graph, absl::Duration timeout,
                            v1::CheckReport& report, v1::Fault& fault);

}  // namespace gpugraph::capsule
