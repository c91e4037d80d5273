// A CUDA graph and its instance.
#pragma once

#include <memory>

#include "core/device/cuda/driver/driver.h"
#include "core/device/cuda/meter/meter.h"

namespace gpugraph::cuda {

// What the graphs of a context share. It lasts as long as the process.
struct GpuContext {
  v1::Device description;
  CUdevice device = 0;
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  CUevent launch_start = nullptr;
  CUevent launch_end = nullptr;
  // Null unless accesses can be measured.
  AccessMeter* meter = nullptr;
};

absl::StatusOr<std::unique_ptr<DeviceGraph>> MakeGraph(const GpuContext& gpu);

}  // namespace gpugraph::cuda
