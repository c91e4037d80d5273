#include "core/device/device.h"

#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace gpugraph {

absl::Status CheckTimedRuns(size_t runs) {
  if (runs <= kMaxTimedRuns) return absl::OkStatus();
  return absl::ResourceExhaustedError(absl::StrCat("A profile times at most ",
                                                   Grouped(kMaxTimedRuns),
                                                   " runs of nodes. Ask for fewer launches."));
}

bool HostHasGpu() { return access("/dev/nvidiactl", F_OK) == 0; }

ObjectCounts& ProcessObjectCounts() {
  static ObjectCounts counts;
  return counts;
}

}  // namespace gpugraph
