// The host's devices. A short-lived worker reads them, so that the daemon never loads CUDA.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <thread>

#include "absl/base/call_once.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "gpugraph/v1/device_service.pb.h"
#include "server/devices/device_monitor.h"

namespace gpugraph {

// Thread-safe.
class Devices {
 public:
  Devices(DeviceTallies& tallies, DeviceMonitor::Options monitoring);
  ~Devices();

  // These two block while the GPUs are read for the first time.

  // With each device's health, and each GPU's live values.
  v1::ListDevicesResponse List();
  // See FindDevice.
  absl::StatusOr<v1::Device> Find(absl::string_view name);

  // Whether Find would give a healthy device. It never blocks, so until the GPUs have been read it
  // knows only of the cpu device.
  bool Offers(absl::string_view name);
  DeviceMonitor& MonitorOf(const v1::Device& device);

 private:
  // Returns whether the driver works.
  bool Probe();
  void ProbeUntilItWorks();
  v1::ListDevicesResponse Known();

  DeviceTallies& tallies_;
  const DeviceMonitor::Options monitoring_;
  v1::Daemon daemon_;
  absl::once_flag first_probe_;

  absl::Mutex mutex_;
  v1::ListDevicesResponse host_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, DeviceMonitor> monitors_ ABSL_GUARDED_BY(mutex_);
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
  std::jthread prober_;
};

}  // namespace gpugraph
