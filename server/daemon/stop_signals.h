// What tells the daemon to stop, and how soon.
#pragma once

#include <cstdint>

#include "core/base/descriptor.h"

namespace gpugraph {

class StopSignals {
 public:
  enum class Stop : uint8_t { kNotYet, kAfterDrain, kNow };

  // Before any thread starts, so that all of them block these signals.
  explicit StopSignals(bool exit_with_parent);

  // SIGTERM asks for a drain. SIGINT and the parent's end do not. A negative time is for ever.
  Stop Await(int milliseconds) const;

 private:
  const bool exit_with_parent_;
  Descriptor signals_;
};

}  // namespace gpugraph
