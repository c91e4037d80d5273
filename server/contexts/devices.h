// The host's devices. A short-lived worker reads them, so that the daemon never loads CUDA.
#pragma once

#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "gpugraph/v1/device_service.pb.h"
#include "server/channel/channel.h"

namespace gpugraph {

// Thread-safe. A call blocks while the GPUs are read: once, and again later if that failed.
class Devices {
 public:
  Devices();

  // With each GPU's live values.
  v1::ListDevicesResponse List();
  // See FindDevice.
  absl::StatusOr<v1::Device> Find(absl::string_view name);

 private:
  v1::ListDevicesResponse Facts();

  v1::Daemon daemon_;
  absl::Mutex mutex_;
  v1::ListDevicesResponse host_ ABSL_GUARDED_BY(mutex_);
  SteadyClock::time_point expiry_ ABSL_GUARDED_BY(mutex_) = SteadyClock::time_point::min();
};

}  // namespace gpugraph
