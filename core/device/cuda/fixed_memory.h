// Device memory at addresses that the caller chooses.
#pragma once

#include "core/device/cuda/driver/driver.h"

namespace gpugraph::cuda {

// As Device::AllocateAt.
absl::StatusOr<SharedMemories> AllocateFixedMemory(CUdevice device,
                                                   absl::Span<const ByteRange> ranges);

}  // namespace gpugraph::cuda
