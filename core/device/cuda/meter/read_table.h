// Turns the bitmaps that a launch left on the device into runs of bytes.
#pragma once

#include <vector>

#include "core/device/cuda/driver/driver.h"
#include "core/native/touched.h"

namespace gpugraph::cuda::meter {

// Fills in each of `kernels` from what the grid with its index in `grid_ids` noted.
absl::Status ReadTable(CUdeviceptr table, const std::vector<uint64_t>& grid_ids,
                       std::vector<MeasuredKernel>& kernels);

}  // namespace gpugraph::cuda::meter
