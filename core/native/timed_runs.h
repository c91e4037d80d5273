// When nodes ran on a device.
#pragma once

#include <vector>

#include "absl/status/status.h"
#include "core/native/native_node.h"
#include "gpugraph/v1/profile.pb.h"

namespace gpugraph {

// One timed run of a node, on a clock of the device's own.
struct DeviceRun {
  native::Handle node = 0;
  uint64_t start_nanos = 0;
  uint64_t end_nanos = 0;
};

// Refuses a profile that has timed more runs than kMaxTimedRuns.
absl::Status CheckTimedRuns(size_t runs);

// `runs` name their nodes by id.
v1::TimedLaunch TimedLaunchOf(std::vector<DeviceRun> runs);

}  // namespace gpugraph
