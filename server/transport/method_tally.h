// How the calls of one method have ended since the daemon started.
#pragma once

#include <google/protobuf/descriptor.h>

#include <array>
#include <atomic>
#include <deque>

#include "absl/status/status.h"
#include "core/base/time_histogram.h"

namespace gpugraph {

// Thread-safe, and it takes no lock.
struct MethodTally {
  static constexpr int kCodes = static_cast<int>(absl::StatusCode::kUnauthenticated) + 1;

  explicit MethodTally(const google::protobuf::MethodDescriptor& counted) : method(counted) {}

  void Add(absl::StatusCode code, std::chrono::nanoseconds time) {
    calls_by_code[static_cast<int>(code)].fetch_add(1, std::memory_order_relaxed);
    times.Add(time);
  }

  const google::protobuf::MethodDescriptor& method;
  std::array<std::atomic<uint64_t>, kCodes> calls_by_code{};
  TimeHistogram times;
};

using MethodTallies = std::deque<MethodTally>;

}  // namespace gpugraph
