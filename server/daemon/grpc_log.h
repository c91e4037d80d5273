// Turns gRPC's own complaints, such as a failed handshake, into lines of the daemon's log.
#pragma once

#include "server/log/log.h"

namespace gpugraph {

// One at a time. It has no effect on a gRPC that logs through Abseil.
class GrpcLogCapture {
 public:
  explicit GrpcLogCapture(Log& log);
  GrpcLogCapture(const GrpcLogCapture&) = delete;
  GrpcLogCapture& operator=(const GrpcLogCapture&) = delete;
  ~GrpcLogCapture();
};

}  // namespace gpugraph
