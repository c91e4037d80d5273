// Statuses as they travel: a code, a message and the bytes of a google.rpc.Status.
#pragma once

#include <string>

#include "absl/status/status.h"

namespace gpugraph {

struct WireStatus {
  int code = 0;
  std::string message;
  std::string details;
};

// Shortens long texts: gRPC replaces a status whose headers pass 8 KiB with RESOURCE_EXHAUSTED.
WireStatus ToWire(const absl::Status& status);
absl::Status FromWire(const WireStatus& wire);

}  // namespace gpugraph
