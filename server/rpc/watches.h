// The open WatchGraphs streams. One thread serves them all, and sleeps while there are none.
#pragma once

#include <thread>

#include "absl/container/flat_hash_set.h"
#include "absl/synchronization/mutex.h"
#include "server/contexts/registry.h"
#include "server/transport/call.h"

namespace gpugraph {

// It must outlive the server.
class Watches {
 public:
  explicit Watches(Registry& registry) : registry_(registry), thread_([this] { Serve(); }) {}
  ~Watches();

  void Open(Call& call, const v1::WatchGraphsRequest& request, v1::WatchGraphsResponse& update);

 private:
  class Stream;

  void Serve();

  Registry& registry_;
  absl::Mutex mutex_;
  absl::CondVar opened_;
  absl::flat_hash_set<std::shared_ptr<Stream>> streams_ ABSL_GUARDED_BY(mutex_);
  bool has_newcomer_ ABSL_GUARDED_BY(mutex_) = false;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::thread thread_;
};

}  // namespace gpugraph
