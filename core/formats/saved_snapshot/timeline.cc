// A timeline's lists line up, and it can be replayed in a bounded time.
#include <algorithm>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/formats/saved_snapshot/invariants.h"

namespace gpugraph::invariants {
namespace {

// A launch's timeout is at most a year.
constexpr uint64_t kMaxLaunchNanos = uint64_t{366} * 24 * 3600 * 1'000'000'000;
// Replaying a launch walks the whole graph, however few of its nodes ran.
constexpr uint64_t kMaxReplaySteps = uint64_t{1} << 30;

absl::Status CheckTimedLaunch(const v1::TimedLaunch& launch) {
  if (launch.start_nanos_size() != launch.node_ids_size() ||
      launch.duration_nanos_size() != launch.node_ids_size()) {
    return Invalid("A launch's three lists must be of equal length.");
  }
  const auto too_long = [](uint64_t nanos) { return nanos > kMaxLaunchNanos; };
  if (std::ranges::any_of(launch.start_nanos(), too_long) ||
      std::ranges::any_of(launch.duration_nanos(), too_long)) {
    return Invalid("A launch takes at most a year.");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckTimeline(const v1::Snapshot& snapshot, const v1::Timeline& timeline) {
  uint64_t runs = 0;
  for (int i = 0; i < timeline.launches_size(); ++i) {
    GG_RETURN_IF_ERROR_IN(CheckTimedLaunch(timeline.launches(i)), "launches", i);
    runs += timeline.launches(i).node_ids_size();
  }
  if (runs > kMaxTimedRuns) {
    return InvalidField("launches", "A timeline has at most ", Count(kMaxTimedRuns, "run"), ".");
  }
  const uint64_t steps = uint64_t{1} + snapshot.nodes_size() + snapshot.edges_size();
  if (steps * timeline.launches_size() <= kMaxReplaySteps) return absl::OkStatus();
  return InvalidField("launches", "A timeline of this graph has at most ",
                      Grouped(kMaxReplaySteps / steps), " launches.");
}

}  // namespace gpugraph::invariants
