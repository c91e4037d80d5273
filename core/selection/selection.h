// Choosing among devices: by minimums, or by the name that a user gave.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "gpugraph/v1/device_service.pb.h"

namespace gpugraph {

// Whether `a` ranks above `b`: by compute capability, multiprocessors, total and free memory.
bool RanksAbove(const v1::Device& a, const v1::Device& b);

// Unlike cudaChooseDevice, this enforces the minimums. The cpu device matches only if none is set.
v1::SelectDeviceResponse SelectDevices(const v1::ListDevicesResponse& host,
                                       const v1::Requirements& requirements);

// `name` is "cpu", "cuda:N", a UUID or a unique start of one, or "auto" or "" for the best GPU. The
// cpu device stands in for "auto" only on a host with no GPU, never for one that does not work.
absl::StatusOr<v1::Device> FindDevice(const v1::ListDevicesResponse& host, absl::string_view name);

}  // namespace gpugraph
