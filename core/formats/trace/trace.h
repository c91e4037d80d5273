// Timed launches in the JSON format of Chrome's trace viewer, which Perfetto opens.
#pragma once

#include <string>

#include "gpugraph/v1/profile.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// The launches follow one another. Each run of a node is a slice, and runs that overlap lie on
// separate tracks. An edge between timed nodes is a flow; so is a wait that leads through untimed
// nodes, or from one pass of a loop to the next, if it is the one that held the node up.
std::string ChromeTrace(const v1::Snapshot& snapshot, const v1::Timeline& timeline);

}  // namespace gpugraph
