// The memory that a context has declared, in buffers and in its graphs, against its limit.
#pragma once

#include <cstdint>

#include "core/base/text.h"
#include "server/records/limits.h"

namespace gpugraph {

class MemoryQuota {
 public:
  explicit MemoryQuota(uint64_t limit_bytes) : limit_(limit_bytes) {}

  absl::Status CheckRoomFor(uint64_t bytes) const {
    if (bytes <= limit_ - held_) return absl::OkStatus();
    return PastLimit(absl::StrCat("The context holds ", ByteSize(held_), ", and ", ByteSize(bytes),
                                  " more would pass its limit of ", ByteSize(limit_)),
                     "--max-context-memory");
  }
  // After CheckRoomFor.
  void Take(uint64_t bytes) { held_ += bytes; }
  void GiveBack(uint64_t bytes) { held_ -= bytes; }

 private:
  const uint64_t limit_;
  uint64_t held_ = 0;
};

}  // namespace gpugraph
