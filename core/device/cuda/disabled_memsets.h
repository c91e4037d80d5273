// Disables memsets without cuGraphNodeSetEnabled, after which driver 580 faults, hangs or gives
// wrong results: docs/driver-faults.md. The node stays enabled, and sets one spare element.
#pragma once

#include "absl/container/flat_hash_map.h"
#include "core/device/cuda/driver/driver.h"

namespace gpugraph::cuda {

// It must outlive the instance of its graph. It leaves all other nodes as they are.
class DisabledMemsets {
 public:
  // Must come before ForDriver.
  absl::Status Prepare(const native::Node& node);
  const native::Node& ForDriver(const native::Node& node) const;

  // Keeps the parameters that the driver did not get, and puts them back in what it returns.
  void Remember(native::Handle handle, const native::Node& node);
  void Recall(native::Handle handle, native::Node& node) const;

 private:
  Owned<CUdeviceptr, &DriverApi::cuMemFree> spare_word_;
  absl::flat_hash_map<uint32_t, native::Node> stand_ins_;  // by element size
  absl::flat_hash_map<native::Handle, native::Memset> hidden_;
};

}  // namespace gpugraph::cuda
