// Waiting without sleeping. Waking a thread takes tens of microseconds, as long as a small launch.
#pragma once

#include <sched.h>

#include <atomic>
#include <chrono>

namespace gpugraph {

// A wait that is expected to take longer than this loses little by sleeping.
inline constexpr std::chrono::microseconds kLongestSpin{2000};

inline std::atomic<int>& SpareCores() {
  static std::atomic<int> spare = [] {
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) / 4 : 0;
  }();
  return spare;
}

// Returns whether `done` came true within `time`. A process spins on at most a quarter of its cores
// at once, and otherwise asks only once.
template <typename Done>
bool SpinUntil(std::chrono::nanoseconds time, Done done) {
  if (done()) return true;
  const bool may = SpareCores().fetch_sub(1, std::memory_order_relaxed) > 0;
  bool came = false;
  for (const auto end = std::chrono::steady_clock::now() + time;
       may && !came && std::chrono::steady_clock::now() < end;) {
    came = done();
  }
  SpareCores().fetch_add(1, std::memory_order_relaxed);
  return came;
}

}  // namespace gpugraph
