// Predicts whether cuGraphExecUpdate would update an instance of one graph from another.
#pragma once

#include <optional>
#include <string>

#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// The first reason why it would not, as a sentence, or nothing if it would.
//
// Like the driver, this ignores names. It pairs the nodes that nothing depends on in the order of
// their creation, and then each pair's dependencies in the order of their edges. A snapshot does
// not show whether a kernel launches others, or which context owns it, so those limits go unseen.
std::optional<std::string> UpdateObstacle(const v1::Snapshot& before, const v1::Snapshot& after);

}  // namespace gpugraph
