// What NVML knows of a GPU or a MIG instance, found by its UUID. It holds no device memory.
// Whatever cannot be read is left as it was.
#pragma once

#include "gpugraph/v1/device.pb.h"

namespace gpugraph::nvml {

// The driver's version, the parent, the host's numbers, and the memory as nvidia-smi counts it.
void AddFacts(v1::Device& device);
void AddStatus(v1::Device& device);

}  // namespace gpugraph::nvml
