// The probe's way out to the collector. Any thread may use it, and a failure only ends the
// recording.
#pragma once

#include "absl/status/status.h"
#include "client/recorder/ring/ring.h"
#include "core/recording/journal/events.h"
#include "core/recording/journal/modes.h"

namespace gpugraph::recorder {

absl::Status StartReporting(const Settings& settings);
// False in a forked child, and once the collector has gone.
bool Reporting();
// Says why on standard error, once.
void StopReporting(const char* reason);
const Modes& ChosenModes();
// Only for hooks, which do not run in a forked child.
RingSignals& Signals();
int LineSocket();

void Report(Event event);
// For a failure that leaves something unrecorded. `consequence` says what.
void Warn(const absl::Status& status, absl::string_view consequence);

// As events have them.
uint32_t ThisThread();
uint64_t Nanos();

// The state of the probe is never destroyed, as programs call CUDA while they exit.
template <typename T>
T& TheOnly() {
  static T* const only = new T;
  return *only;
}

}  // namespace gpugraph::recorder
