// What a compile may do: compute, within so much memory, and read what a header socket hands it.
#pragma once

#include <cstdint>

#include "absl/status/status.h"

namespace gpugraph::cuda {

// For the rest of the process's life. It must have only one thread so far.
absl::Status EnterSandbox(int header_socket, uint64_t memory_bytes);

}  // namespace gpugraph::cuda
