// Whether a graph can be read yet. HTTP readers poll, so they do not wait for it.
#pragma once

#include <atomic>
#include <memory>

#include "server/records/graph_record.h"

namespace gpugraph::http {

inline bool HasSnapshot(GraphRecord& graph) {
  // Shared, because another thread may answer the wait just as it is given up.
  const auto ready = std::make_shared<std::atomic<bool>>(false);
  const uint64_t ticket =
      graph.WhenAt(0, [ready](const absl::Status& status) { *ready = status.ok(); });
  if (ticket != 0) graph.StopWaiting(ticket);
  return *ready;
}

}  // namespace gpugraph::http
