// A graph on the cpu device.
#pragma once

#include <memory>

#include "core/device/cpu/executor.h"
#include "core/device/cpu/memory.h"

namespace gpugraph::cpu {

// Both must outlive the graph.
std::unique_ptr<DeviceGraph> MakeGraph(Executor& executor, GraphMemoryMeter& meter);

}  // namespace gpugraph::cpu
