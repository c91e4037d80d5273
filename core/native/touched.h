// What kernels were seen to touch, by address.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/types/span.h"
#include "core/native/native_node.h"

namespace gpugraph {

enum class Touch : uint8_t { kRead = 1, kWrite = 2, kAtomic = 3 };

// Consecutive bytes that were all touched in one way.
struct TouchedRun {
  bool operator==(const TouchedRun&) const = default;

  uint64_t begin = 0;
  uint64_t end = 0;
  Touch how = Touch::kRead;
};

// Adds it to the last run, if it starts within that or at its end.
inline void ExtendRuns(const TouchedRun& next, std::vector<TouchedRun>& runs) {
  if (!runs.empty() && runs.back().how == next.how && runs.back().begin <= next.begin &&
      next.begin <= runs.back().end) {
    runs.back().end = std::max(runs.back().end, next.end);
  } else {
    runs.push_back(next);
  }
}

// Puts runs in the form that MeasuredKernel has them in.
inline void SortAndJoin(std::vector<TouchedRun>& runs) {
  std::ranges::sort(runs, {}, [](const TouchedRun& run) { return std::pair(run.how, run.begin); });
  std::vector<TouchedRun> joined;
  for (const TouchedRun& run : runs) ExtendRuns(run, joined);
  runs = std::move(joined);
}

// What a kernel's machine code has.
struct CodeTraits {
  bool operator==(const CodeTraits&) const = default;

  // Volatile or scoped loads or stores, with which kernels signal to one another on purpose.
  bool signals = false;
  // Copies by tensor maps (TMA), which no patch sees.
  bool loads_tensors = false;
  bool stores_tensors = false;
  // For each argument, a bit for each of its first 64 bytes that an instruction names. The rest are
  // padding, unused, or parts of a table. Empty if that is not known.
  std::vector<uint64_t> argument_reads;
};

// The first and the last byte that one instruction touched.
struct InstructionSpan {
  // The low half of its address.
  uint32_t instruction = 0;
  TouchedRun hull;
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
  // It tells this launch of a kernel, or this node of an instance, from all others of the process.
  uint64_t grid = 0;
  CodeTraits traits;
  // Whether room was short, so that runs may have been widened to multiples of 32 bytes.
  bool rounded = false;
  // Only from a meter that tells instructions apart: the low half of its first one's address.
  uint32_t entry = 0;
  std::vector<InstructionSpan> spans;
};

struct SeenAccess {
  uint64_t address = 0;
  uint32_t size = 0;
  Touch how = Touch::kRead;
  // As in InstructionSpan, or 0.
  uint32_t instruction = 0;
};

// A kernel that was seen in the middle of its run.
struct RunningKernel {
  uint64_t grid = 0;
  // Since the last look: whether it began anew or more of its threads ended, whether it touched
  // other addresses, and one that it kept touching.
  bool advanced = false;
  bool touches_more = false;
  uint64_t polled = 0;
  // At a fault: whether its threads had ended, and its first access to each page, latest first.
  bool ended = false;
  std::vector<SeenAccess> accesses;
};

// Past this many accesses to one buffer by one node, the rest are left out.
inline constexpr size_t kMaxMeasuredAccesses = 256;

// Adds `runs`, which lie in the buffer that starts at `base`, as few accesses as rows allow.
// Returns false if some were left out.
bool AddMeasuredAccesses(absl::Span<const TouchedRun> runs, const std::string& buffer,
                         uint64_t base, google::protobuf::RepeatedPtrField<v1::Access>& accesses);

}  // namespace gpugraph
