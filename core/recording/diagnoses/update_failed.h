// update-failed: the driver refused to update an instance.
#pragma once

#include "core/recording/history/recorded_graph.h"
#include "gpugraph/v1/diff.pb.h"

namespace gpugraph::recorder {

// `diff` leads from the instance to the graph that it refused.
v1::Finding RefusalFinding(const Updated& updated, const v1::Diff& diff, Places& places);

}  // namespace gpugraph::recorder
