// Device memory, pinned host memory and arrays.
#pragma once

#include <memory>

#include "core/device/device.h"

namespace gpugraph::cuda {

// Zeroed, by the time it returns.
absl::StatusOr<std::unique_ptr<DeviceMemory>> AllocateMemory(const v1::SnapshotBuffer& buffer);

}  // namespace gpugraph::cuda
