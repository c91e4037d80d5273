// Timelines written by hand.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "gpugraph/v1/profile.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::test {

struct Timed {
  std::string node;
  uint64_t start;
  uint64_t duration;
};

inline v1::Timeline TimelineOf(const v1::Snapshot& graph,
                               const std::vector<std::vector<Timed>>& launches) {
  v1::Timeline timeline;
  for (const std::vector<Timed>& runs : launches) {
    v1::TimedLaunch& launch = *timeline.add_launches();
    for (const Timed& run : runs) {
      launch.add_node_ids(
          std::ranges::find(graph.nodes(), run.node, &v1::SnapshotNode::name)->id());
      launch.add_start_nanos(run.start);
      launch.add_duration_nanos(run.duration);
    }
  }
  return timeline;
}

}  // namespace gpugraph::test
