// A capsule's kernels declare nothing, so what a launch was seen to touch becomes their accesses.
#pragma once

#include "gpugraph/v1/launch.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

void AddMeasuredAccesses(const v1::LaunchResult& result, v1::Snapshot& snapshot);

}  // namespace gpugraph
