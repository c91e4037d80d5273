// What kernels were seen to touch, by address.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "core/native/native_node.h"

namespace gpugraph {

enum class Touch : uint8_t { kRead = 1, kWrite = 2, kAtomic = 3 };

// Consecutive bytes that were all touched in one way.
struct TouchedRun {
  uint64_t begin = 0;
  uint64_t end = 0;
  Touch how = Touch::kRead;
};

struct MeasuredKernel {
  bool Touches(uint64_t address) const;

  // Its function, grid and block.
  native::Kernel kernel;
  // Sorted by `how`, then by address. Those of one kind neither overlap nor abut.
  std::vector<TouchedRun> runs;
  // Whether there was no room to note all that it touched.
  bool overflowed = false;
  // The nearest kernels that it waits for, by their index among those of its launch.
  std::vector<uint32_t> after;
};

// Past this many accesses to one buffer by one node, the rest are left out.
inline constexpr size_t kMaxMeasuredAccesses = 256;

// Adds `runs`, which lie in the buffer that starts at `base`, as few accesses as rows allow.
// Returns false if some were left out.
bool AddMeasuredAccesses(absl::Span<const TouchedRun> runs, const std::string& buffer,
                         uint64_t base, google::protobuf::RepeatedPtrField<v1::Access>& accesses);

}  // namespace gpugraph
