// PyTorch's caching allocator tells its profiler of every block that it hands out or takes back,
// by a call from one of its libraries into another. Preloaded, this stands between the two.
#include <dlfcn.h>

#include <cstddef>

#include "client/recorder/pools/listener.h"

extern "C" {
gpugraph::recorder::PoolListener gpugraph_pool_listener;
}

namespace c10 {

// Its name and layout are PyTorch's.
struct Device {
  int8_t type;
  int8_t index;
};

void reportMemoryUsageToProfiler(void* block, int64_t size, size_t allocated, size_t reserved,
                                 Device device) {
  constexpr int8_t kCuda = 1;
  if (const auto listener = gpugraph_pool_listener.load(); listener && device.type == kCuda) {
    listener(block, size);
  }
  using Report = decltype(&reportMemoryUsageToProfiler);
  static std::atomic<Report> original;
  if (original.load() == nullptr) {
    // Python loads PyTorch's libraries locally, where RTLD_NEXT does not look.
    void* library = dlopen("libc10.so", RTLD_LAZY | RTLD_NOLOAD);
    original =
        reinterpret_cast<Report>(dlsym(library == nullptr ? RTLD_NEXT : library,
                                       "_ZN3c1027reportMemoryUsageToProfilerEPvlmmNS_6DeviceE"));
  }
  if (const Report report = original.load()) report(block, size, allocated, reserved, device);
}

}  // namespace c10
