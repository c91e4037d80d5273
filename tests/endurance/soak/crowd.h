// The clients of a soak. Each is a process, so that it can really vanish.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "core/base/descriptor.h"

namespace gpugraph::test {

// The first argument with which this program starts itself as a client.
inline constexpr absl::string_view kAsSoakClient = "--as-client";

// In a client, the count of calls that all of them share.
std::atomic<int64_t>& SharedCallCount();

class Crowd {
 public:
  Crowd(std::string address, int clients);

  // Runs the clients until they have made `calls` in all, killing and replacing one now and then.
  // At the end it kills them all. It fails if one ends by itself.
  absl::Status RunUntil(int64_t calls);

  int64_t calls() const { return *calls_; }
  int64_t vanished() const { return vanished_; }

 private:
  pid_t Spawn();
  void Vanish(pid_t& client);

  std::string address_;
  Descriptor shared_;
  std::atomic<int64_t>* calls_;
  std::vector<pid_t> clients_;
  int64_t vanished_ = 0;
};

}  // namespace gpugraph::test
