// The outcomes of a context's latest launches, by request id, so that a retry never runs twice.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/base/limits.h"
#include "gpugraph/v1/launch.pb.h"

namespace gpugraph {

// Thread-safe.
class LaunchMemory {
 public:
  struct Entry {
    std::string graph;
    absl::StatusOr<v1::LaunchResult> outcome;
  };

  void Remember(const std::string& request_id, Entry entry) {
    const absl::MutexLock lock(&mutex_);
    if (order_.size() == kRememberedLaunches) {
      entries_.erase(order_.front());
      order_.pop_front();
    }
    order_.push_back(request_id);
    entries_[request_id] = std::move(entry);
  }

  std::optional<Entry> Recall(const std::string& request_id) const {
    if (request_id.empty()) return std::nullopt;
    const absl::ReaderMutexLock lock(&mutex_);
    const auto found = entries_.find(request_id);
    return found == entries_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  mutable absl::Mutex mutex_;
  absl::flat_hash_map<std::string, Entry> entries_ ABSL_GUARDED_BY(mutex_);
  std::deque<std::string> order_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace gpugraph
