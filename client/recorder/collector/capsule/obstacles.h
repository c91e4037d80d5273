// The nodes of a graph that a capsule cannot carry.
#pragma once

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

class Obstacles {
 public:
  // It has those that the nodes alone show.
  Obstacles(const RecordedGraph& graph, Places& places);

  // `why` follows the node's name and place, as "is a host node".
  void Add(uint32_t node, const std::string& why);
  // It names the first few.
  absl::Status ToStatus() const;

 private:
  const RecordedGraph& graph_;
  Places& places_;
  std::vector<std::string> sentences_;
};

}  // namespace gpugraph::recorder
