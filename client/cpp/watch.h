// A daemon's graphs as they change.
#pragma once

#include <memory>

#include "absl/status/statusor.h"
#include "core/remote/connection.h"

namespace gpugraph::client {

// An open WatchGraphs call, with no deadline. It ends when it is destroyed.
class GraphWatch {
 public:
  GraphWatch(GraphWatch&&) noexcept;
  GraphWatch& operator=(GraphWatch&&) noexcept;
  ~GraphWatch();

  // Waits for one whole update. The first has every graph that matches, and comes at once. An error
  // ends the watch, and every later call returns it. For one thread at a time.
  absl::StatusOr<v1::WatchGraphsResponse> Next();
  // Makes Next return CANCELLED. Any thread may call it.
  void Cancel();

 private:
  friend class Client;
  struct Call;

  GraphWatch(std::shared_ptr<const Connection> connection, const v1::WatchGraphsRequest& request);

  std::unique_ptr<Call> call_;
};

}  // namespace gpugraph::client
