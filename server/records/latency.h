// The times of a graph's latest launches.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "core/base/duration.h"
#include "gpugraph/v1/resources.pb.h"

namespace gpugraph {

class LatencyWindow {
 public:
  static constexpr size_t kSize = 1024;

  bool empty() const { return nanos_.empty(); }
  // These two cover every time that was ever added.
  size_t added() const { return added_; }
  absl::Duration sum() const { return sum_; }

  void Add(absl::Duration time) {
    if (nanos_.size() < kSize) nanos_.emplace_back();
    nanos_[added_++ % kSize] = absl::ToDoubleNanoseconds(time);
    sum_ += time;
  }

  // By nearest rank. It reorders the window, so it takes a copy.
  v1::Latency Percentiles() && {
    auto below = nanos_.begin();
    const auto at = [&](size_t percent) {
      const auto rank = nanos_.begin() + (nanos_.size() * percent + 99) / 100 - 1;
      std::nth_element(std::exchange(below, rank), rank, nanos_.end());
      return ToProto(absl::Nanoseconds(*rank));
    };
    v1::Latency latency;
    *latency.mutable_p50() = at(50);
    *latency.mutable_p95() = at(95);
    *latency.mutable_p99() = at(99);
    return latency;
  }

 private:
  std::vector<float> nanos_;
  size_t added_ = 0;
  absl::Duration sum_;
};

}  // namespace gpugraph
