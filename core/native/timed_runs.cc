#include "core/native/timed_runs.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace gpugraph {

absl::Status CheckTimedRuns(size_t runs) {
  if (runs <= kMaxTimedRuns) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("A profile times at most ",
                                                   Grouped(kMaxTimedRuns),
                                                   " runs of nodes. Ask for fewer launches."));
}

v1::TimedLaunch TimedLaunchOf(std::vector<DeviceRun> runs) {
  std::ranges::stable_sort(runs, {}, &DeviceRun::start_nanos);
  v1::TimedLaunch launch;
  for (const DeviceRun& run : runs) {
    launch.add_node_ids(run.node);
    launch.add_start_nanos(run.start_nanos - runs.front().start_nanos);
    launch.add_duration_nanos(run.end_nanos - run.start_nanos);
  }
  return launch;
}

}  // namespace gpugraph
