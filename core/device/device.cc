#include "core/device/device.h"

#include <unistd.h>

namespace gpugraph {

absl::StatusOr<SharedMemories> Device::AllocateAt(absl::Span<const ByteRange> /*ranges*/) {
  return absl::AlreadyExistsError("");
}

absl::StatusOr<LoadedModule> Device::LoadCubin(const std::string& /*cubin*/,
                                               v1::Module& /*wanted*/) {
  return absl::FailedPreconditionError("It is no GPU.");
}

absl::StatusOr<std::unique_ptr<DeviceMemory>> Device::OpenVariable(const DeviceObject& /*module*/,
                                                                   const std::string& /*symbol*/,
                                                                   uint64_t /*size*/) {
  return absl::FailedPreconditionError("It is no GPU.");
}

bool HostHasGpu() { return access("/dev/nvidiactl", F_OK) == 0; }

ObjectCounts& ProcessObjectCounts() {
  static ObjectCounts counts;
  return counts;
}

}  // namespace gpugraph
