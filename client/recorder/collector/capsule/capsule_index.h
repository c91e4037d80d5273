// A recorded graph, and the regions that were saved for it, as a capsule's index.
#pragma once

#include <vector>

#include "client/recorder/collector/capsule/reachable_memory.h"
#include "core/recording/history/history.h"
#include "gpugraph/v1/capsule.pb.h"

namespace gpugraph::recorder {

// `index` has one region for each of `saved`, with its checksum, and the nodes with their modules.
void CompleteIndex(const RecordedGraph& graph, const std::vector<const ProgramRegion*>& saved,
                   History& history, v1::Capsule& index);

}  // namespace gpugraph::recorder
