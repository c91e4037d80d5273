// Finds what is wrong with a graph, or could be better, from its snapshot alone.
#pragma once

#include "core/findings/report.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// The findings of every check, and those that the snapshot carries. Every reader's answer is this.
v1::CheckReport RunChecks(const v1::Snapshot& snapshot);

}  // namespace gpugraph
