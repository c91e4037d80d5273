// stale-pointer: a graph is launched after memory that it names has gone.
#pragma once

#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

// For a launch from `launch`.
void CheckStalePointers(const ProgramMemory& memory, SiteId launch, Places& places,
                        RecordedGraph& graph);

}  // namespace gpugraph::recorder
