// The driver calls this during cuInit, in a process that names this library in
// CUDA_INJECTION64_PATH.
#include <cstdio>
#include <cstdlib>

#include "client/recorder/probe/calls.h"
#include "client/recorder/probe/hooks.h"
#include "client/recorder/probe/report.h"

namespace gpugraph::recorder {
namespace {

void StartProbe(const Settings& settings) {
  if (const absl::Status started = StartReporting(settings); !started.ok()) {
    std::fprintf(stderr,
                 "gpugraph: Process %d is not recorded, as `gpugraph record` has gone: %s\n",
                 getpid(), std::string(started.message()).c_str());
    return;
  }
  HookMemory();
  HookCaptures();
  HookWork();
  HookGraphs();
  HookInstances();
  HookLaunches();
  const absl::Status subscribed = Subscribe();
  Warn(subscribed, "Nothing is recorded.");
  if (!subscribed.ok()) return;
  if (settings.modes.pools) HookPools();
  // Any call may be the first to hear of a fault.
  if (settings.modes.trail) WatchEveryCall(true);
}

}  // namespace

extern "C" int InitializeInjection() {
  static const bool started = [] {
    const std::optional<Settings> settings = ParseSettings(std::getenv(kSettingsVariable));
    if (settings) StartProbe(*settings);
    return true;
  }();
  return started ? 1 : 0;
}

}  // namespace gpugraph::recorder
