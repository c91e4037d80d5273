// Which node of a graph each of CUPTI's records is about.
//
// Records name a node by its number in the instance, and for nodes in bodies and children CUPTI has
// no call that maps it back. As measured with CUDA 13.0, the driver numbers the top level in order
// of creation, then each container in turn: all of its bodies, and then the containers in those,
// the last body's first. Nodes of its own come after all these.
#pragma once

#include <vector>

#include "core/device/cuda/driver/tracer.h"
#include "core/device/device.h"

namespace gpugraph::cuda {

struct NumberedNode {
  native::Handle handle = 0;
  bool does_work = false;
  uint32_t grid_x = 0;  // of a kernel
};

absl::StatusOr<std::vector<NumberedNode>> NumberAsInstance(const GraphSource& graph,
                                                           native::Handle top_level);

// Refuses records that do not fit their nodes, so that a driver that numbers them in another way
// gives an error and not wrong times.
absl::StatusOr<std::vector<DeviceRun>> MatchRuns(const std::vector<NumberedNode>& nodes,
                                                 const std::vector<TracedRun>& traced);

}  // namespace gpugraph::cuda
