// What a capsule's index must be before anything acts on it.
#pragma once

#include "absl/status/status.h"
#include "gpugraph/v1/capsule.pb.h"
#include "gpugraph/v1/device.pb.h"

namespace gpugraph::capsule {

// Once it passes, every name and index in it leads somewhere, and no copy, memset or built-in
// kernel leaves its memory. Those run on the host, or reach its memory.
absl::Status CheckCapsule(const v1::Capsule& capsule);

// Refuses a device that cannot run its code, or could not hold it if it were empty.
absl::Status CheckFits(const v1::Capsule& capsule, const v1::Device& device);

// Of all its regions.
uint64_t MemoryBytes(const v1::Capsule& capsule);
// Of all its modules.
uint64_t CodeBytes(const v1::Capsule& capsule);

}  // namespace gpugraph::capsule
