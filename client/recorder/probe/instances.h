// What the probe keeps about each executable instance, for the modes that act on its launches.
#pragma once

#include <memory>
#include <vector>

#include "core/device/cuda/driver/instance_numbers.h"
#include "core/recording/journal/events.h"

namespace gpugraph::recorder {

// CUDA lets only one thread at a time use an instance, and so its state.
struct InstanceState {
  uint32_t mark = kNoMark;
  std::vector<cuda::NumberedNode> numbered;
  uint32_t launches_to_time = 0;
  bool measured = false;
  uint32_t measurements = 0;
};

// Null if it was made before the probe started, or has gone.
std::shared_ptr<InstanceState> StateOf(Handle instance);

}  // namespace gpugraph::recorder
