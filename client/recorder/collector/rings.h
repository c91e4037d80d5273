// The rings of a program's processes, which one thread empties into the backlog.
#pragma once

#include <list>
#include <optional>

#include "client/recorder/collector/backlog.h"
#include "client/recorder/ring/ring.h"

namespace gpugraph::recorder {

class Rings {
 public:
  Rings(Descriptor listener, Backlog& backlog)
      : listener_(std::move(listener)), backlog_(backlog) {}

  // Returns whether anything came. With `last`, processes that still run are let go.
  bool Empty(bool last);
  // Any thread may ask. It takes the place of a request that the process has not yet seen.
  void AskToTime(uint32_t process, uint64_t instance, uint32_t launches);
  // A socket for a HoldLine to the process, or none if that has gone. Any thread may ask.
  Descriptor LineTo(uint32_t process);

 private:
  struct Process {
    // Returns whether `waiting_since` has changed.
    bool LookAtWaits(absl::Time now);
    Batch NewBatch(absl::Time now) const;

    uint32_t number = 0;
    RingReader ring;
    // When it was last seen to end a wait, or to be in none.
    uint64_t waits_ended = 0;
    absl::Time unblocked;
    uint64_t waiting_since = 0;
  };

  void Admit() ABSL_EXCLUSIVE_LOCKS_REQUIRED(mutex_);

  Descriptor listener_;
  Backlog& backlog_;
  uint32_t count_ = 0;
  absl::Mutex mutex_;
  std::list<Process> all_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace gpugraph::recorder
