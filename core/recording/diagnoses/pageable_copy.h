// pageable-copy: a node copies from or to host memory that is not pinned.
#pragma once

#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

void CheckPageableCopies(Places& places, RecordedGraph& graph);

}  // namespace gpugraph::recorder
