// A step that wrote a NaN although no earlier step had given it one, and the finding about it.
#pragma once

#include <vector>

#include "core/device/replay/cells.h"
#include "core/device/replay/stepper.h"

namespace gpugraph::capsule {

struct Birth {
  // An operand that held NaNs or infinities before the step.
  struct Input {
    Reach reach;
    Format format = kF32;
    uint64_t count = 0;
    // The node that last wrote it, or -1.
    int writer = -1;
  };
  // Whether the step writes a NaN without those of `old_nans`.
  enum class Alone : uint8_t { kNotTried, kDoes, kDoesNot };

  Step step;
  Reach output;
  Nans nans;
  std::vector<Input> infinities;
  // Those that no node of this launch had written.
  std::vector<Input> old_nans;
  Alone alone = Alone::kNotTried;
  // Whether it, or a NaN that came of it, surely is one.
  bool sure = false;
};

// What has become of it.
enum class Fate : uint8_t { kReachesResult, kVanishes, kThereAtFault };

v1::Finding NanFinding(const v1::Capsule& capsule, const Birth& birth, Fate fate);

}  // namespace gpugraph::capsule
