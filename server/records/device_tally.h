// What has happened on each device since the daemon started. It outlives contexts and graphs.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/synchronization/mutex.h"
#include "core/base/time_histogram.h"
#include "gpugraph/v1/resources.pb.h"

namespace gpugraph {

// Thread-safe, and it takes no lock.
struct DeviceTally {
  std::atomic<uint64_t> launches = 0;
  TimeHistogram launch_times;
  std::array<std::atomic<uint64_t>, v1::ContextState_ARRAYSIZE> contexts_ended_as{};
  std::atomic<uint64_t> canaries_passed = 0;
  std::atomic<uint64_t> canaries_failed = 0;
  std::atomic<uint64_t> canaries_crowded_out = 0;
};

// Thread-safe. A tally lasts as long as this does.
class DeviceTallies {
 public:
  DeviceTally& Of(const std::string& device_id) {
    const absl::MutexLock lock(&mutex_);
    return tallies_[device_id];
  }

  std::vector<std::pair<std::string, const DeviceTally*>> All() const {
    const absl::ReaderMutexLock lock(&mutex_);
    std::vector<std::pair<std::string, const DeviceTally*>> all;
    all.reserve(tallies_.size());
    for (const auto& [id, tally] : tallies_) all.emplace_back(id, &tally);
    return all;
  }

 private:
  mutable absl::Mutex mutex_;
  std::map<std::string, DeviceTally> tallies_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace gpugraph
