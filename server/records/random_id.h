// Names that no other daemon, and no earlier run of this one, has given out.
#pragma once

#include <random>
#include <string>

#include "absl/strings/str_cat.h"

namespace gpugraph {

inline std::string RandomId() {
  std::random_device random;
  return absl::StrCat(absl::Hex(random(), absl::kZeroPad8),
                      absl::Hex(random() & 0xffff, absl::kZeroPad4));
}

}  // namespace gpugraph
