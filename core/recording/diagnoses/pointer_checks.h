// The findings about the memory that a recorded graph names.
#pragma once

#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

// stale-pointer, for a launch from `launch`.
void CheckStalePointers(const ProgramMemory& memory, SiteId launch, Places& places,
                        RecordedGraph& graph);

// pageable-copy.
void CheckPageableCopies(Places& places, RecordedGraph& graph);

}  // namespace gpugraph::recorder
