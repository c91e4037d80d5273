// The driver calls this during cuInit, in a process that names this library in
// CUDA_INJECTION64_PATH.
#include <cstdio>
#include <cstdlib>

#include "client/recorder/probe/calls.h"
#include "client/recorder/probe/capsule/held_launch.h"
#include "client/recorder/probe/hooks.h"
#include "client/recorder/probe/modes/watcher.h"
#include "client/recorder/probe/rank.h"
#include "client/recorder/probe/report.h"

namespace gpugraph::recorder {
namespace {

// A call's hooks run in this order.
void AddAllHooks() {
  for (const auto add :
       {HookMemory, HookFunctions, HookCaptures, HookWork, HookStreams, HookGraphs, HookInstances,
        HookUpdates, HookLaunches, HookFaults, HookWatcher, HookCode, HookSharedMemory}) {
    add();
  }
}

void StartProbe(const Settings& settings) {
  if (const absl::Status started = StartReporting(settings); !started.ok()) {
    std::fprintf(stderr, "gpugraph: Process %d is not recorded, as gpugraph has gone: %s\n",
                 getpid(), std::string(started.message()).c_str());
    return;
  }
  ReportRank();
  AddAllHooks();
  const absl::Status subscribed = Subscribe();
  Warn(subscribed, "Nothing is recorded.");
  if (!subscribed.ok()) return;
  FollowPools();
  // With a trail, as any call may be the first to hear of a fault.
  if (settings.modes.trail || settings.modes.eager) WatchEveryCall(true);
  PrepareForCapsule();
  StartWatcher();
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

// For the test that holds the hooks against CUPTI's list of calls.
extern "C" bool GpugraphHooksCall(uint32_t id) {
  static const bool added = (AddAllHooks(), true);
  return added && IsHooked(id);
}

}  // namespace gpugraph::recorder
