// One client of a soak: calls of every sort, some of them wrong and some given up half way.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "absl/status/status.h"

namespace gpugraph::test {

// It goes on until its process is killed, and returns only an answer that it did not expect.
absl::Status RunSoakClient(const std::string& address, std::atomic<int64_t>& calls);

}  // namespace gpugraph::test
