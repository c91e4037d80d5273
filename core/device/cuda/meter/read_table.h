// Turns the bitmaps that kernels left on the device into runs of bytes.
#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/device/cuda/driver/driver.h"
#include "core/native/touched.h"

namespace gpugraph::cuda::meter {

using KernelsByNumber = absl::flat_hash_map<uint32_t, MeasuredKernel*>;

// Fills in `kernels`, which have ended, from the chunks from `first_chunk` on. Others may still be
// adding to the table. Returns how many chunks are in use.
absl::StatusOr<uint32_t> ReadTable(CUdeviceptr table, CUstream stream, uint32_t first_chunk,
                                   const KernelsByNumber& kernels);
absl::Status ReadSpans(CUdeviceptr table, CUstream stream, const KernelsByNumber& kernels);

}  // namespace gpugraph::cuda::meter
