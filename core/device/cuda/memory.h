// Device memory, pinned host memory and arrays.
#pragma once

#include <memory>

#include "core/device/device.h"

namespace gpugraph::cuda {

// Zeroed, by the time it returns.
absl::StatusOr<std::unique_ptr<DeviceMemory>> AllocateMemory(const v1::SnapshotBuffer& buffer);

// Device memory that is there already. It keeps `owner`, if any, for as long as it lives.
std::unique_ptr<DeviceMemory> MemoryAt(native::Handle address, std::shared_ptr<void> owner);

}  // namespace gpugraph::cuda
