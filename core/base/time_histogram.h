// Counts of durations by size, cheap enough for the path of a launch.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

namespace gpugraph {

// Thread-safe, and it takes no lock.
class TimeHistogram {
 public:
  // The upper bound of each bucket. One more bucket takes what is longer.
  static constexpr auto kBoundsNanos = std::to_array<int64_t>(
      {10'000, 25'000, 50'000, 100'000, 250'000, 500'000, 1'000'000, 2'500'000, 10'000'000,
       25'000'000, 100'000'000, 250'000'000, 1'000'000'000, 10'000'000'000, 60'000'000'000});

  void Add(std::chrono::nanoseconds time) {
    const auto bucket = std::ranges::lower_bound(kBoundsNanos, time.count()) - kBoundsNanos.begin();
    counts_[bucket].fetch_add(1, std::memory_order_relaxed);
    sum_nanos_.fetch_add(time.count(), std::memory_order_relaxed);
  }

  uint64_t count(size_t bucket) const { return counts_[bucket]; }
  uint64_t sum_nanos() const { return sum_nanos_; }

 private:
  std::array<std::atomic<uint64_t>, kBoundsNanos.size() + 1> counts_{};
  std::atomic<uint64_t> sum_nanos_ = 0;
};

}  // namespace gpugraph
