#include "core/device/device.h"

#include <unistd.h>

namespace gpugraph {

bool HostHasGpu() { return access("/dev/nvidiactl", F_OK) == 0; }

ObjectCounts& ProcessObjectCounts() {
  static ObjectCounts counts;
  return counts;
}

}  // namespace gpugraph
