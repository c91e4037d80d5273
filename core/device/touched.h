// What kernels were seen to touch, by address.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/types/span.h"
#include "core/device/native_node.h"

namespace gpugraph {

enum class Touch : uint8_t { kRead = 1, kWrite = 2, kAtomic = 3 };

// Consecutive bytes that were all touched in one way.
struct TouchedRun {
  uint64_t begin = 0;
  uint64_t end = 0;
  Touch how = Touch::kRead;
};

struct MeasuredKernel {
  native::Kernel kernel;
  // Sorted by `how`, then by address. Those of one kind neither overlap nor abut.
  std::vector<TouchedRun> runs;
  // Whether there was no room to note all that it touched.
  bool overflowed = false;
};

// An instance runs copies of its graph's nodes, so these are known only by what they launch.
// Equal launches are paired in order. `kernels` must outlive this.
class LaunchMatcher {
 public:
  explicit LaunchMatcher(const std::vector<MeasuredKernel>& kernels);
  // Null if none is left.
  const MeasuredKernel* Take(const native::Kernel& kernel);

 private:
  absl::flat_hash_map<std::string, std::vector<const MeasuredKernel*>> left_;
};

// Past this many accesses to one buffer by one node, the rest are left out.
inline constexpr size_t kMaxMeasuredAccesses = 256;

// Adds `runs`, which lie in the buffer that starts at `base`, as few accesses as rows allow.
// Returns false if some were left out.
bool AddMeasuredAccesses(absl::Span<const TouchedRun> runs, const std::string& buffer,
                         uint64_t base, google::protobuf::RepeatedPtrField<v1::Access>& accesses);

}  // namespace gpugraph
