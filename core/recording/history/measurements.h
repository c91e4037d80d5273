// Gives a graph's kernel nodes the accesses that were measured in a launch.
#pragma once

#include <vector>

#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

void AddMeasurements(const std::vector<MeasuredKernel>& kernels, const AddressSpace& regions,
                     RecordedGraph& graph);

}  // namespace gpugraph::recorder
