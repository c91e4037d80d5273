// Faults and hangs, from the marks that say which node of an instance is running.
#pragma once

#include <optional>

#include "absl/time/time.h"
#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

// `mark` is the running node's index plus one.
v1::Finding FaultAtMark(const RecordedGraph& graph, uint32_t mark, const std::string& error,
                        bool only_graph_running, Places& places);
v1::Finding FaultAfterLaunch(const RecordedGraph& graph, const std::string& error, Places& places);

// Looks at one instance's mark again and again. A loop that never ends changes the mark, but
// stays within one node of the top level.
class HangWatch {
 public:
  // Sets or withdraws the graph's `hang`. Returns it if it has just been set.
  const v1::Finding* See(uint32_t mark, absl::Time now, absl::Duration patience, Places& places,
                         RecordedGraph& graph);

 private:
  uint32_t mark_ = 0;
  absl::Time mark_since_;
  uint32_t top_ = 0;
  absl::Time top_since_;
  uint64_t launches_ = 0;
};

}  // namespace gpugraph::recorder
