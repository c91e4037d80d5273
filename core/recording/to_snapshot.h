// A recorded graph as a snapshot, which holds no address or handle.
#pragma once

#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

// Without its observations and its time, so that equal graphs give equal snapshots.
v1::Snapshot ToSnapshot(const RecordedGraph& graph, Places& places);

}  // namespace gpugraph::recorder
