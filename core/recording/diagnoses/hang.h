// hang: a node runs for too long, as the marks of a trail show.
#pragma once

#include <string>

#include "absl/time/time.h"
#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

// Looks at one instance's mark again and again. A loop that never ends changes the mark, but
// stays within one node of the top level.
class HangWatch {
 public:
  // Gives the graph a `hang`, and later says in it how long that lasted. Returns one that is new.
  const v1::Finding* See(TrailMark seen, absl::Time now, absl::Duration patience, Places& places,
                         RecordedGraph& graph);

 private:
  void NoteEnd(absl::Time now, RecordedGraph& graph);

  uint32_t mark_ = 0;
  absl::Time mark_since_;
  uint32_t top_ = 0;
  absl::Time top_since_;
  // The key of the finding whose node still runs, or empty.
  std::string lasting_;
};

}  // namespace gpugraph::recorder
