// Where the library that `--pools` preloads meets the probe, which is loaded later.
#pragma once

#include <atomic>
#include <cstdint>

namespace gpugraph::recorder {

// `size` is negative when the block goes back to the cache.
using PoolListener = std::atomic<void (*)(void* block, int64_t size)>;
inline constexpr char kPoolListenerSymbol[] = "gpugraph_pool_listener";

}  // namespace gpugraph::recorder
