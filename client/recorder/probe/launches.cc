// Launches of graphs.
#include "client/recorder/probe/calls.h"
#include "client/recorder/probe/capsule/held_launch.h"
#include "client/recorder/probe/captures.h"
#include "client/recorder/probe/hooks.h"
#include "client/recorder/probe/instances.h"
#include "client/recorder/probe/modes/host_bytes.h"
#include "client/recorder/probe/modes/metering.h"
#include "client/recorder/probe/modes/timing.h"
#include "client/recorder/probe/report.h"
#include "client/recorder/probe/rounds.h"
#include "client/recorder/probe/stacks/sites.h"

namespace gpugraph::recorder {
namespace {

// Null in the default mode, and for a launch into a capture.
std::shared_ptr<InstanceState> StateOfLaunch(const DriverCall& call,
                                             const cuGraphLaunch_params& params) {
  const Modes& modes = ChosenModes();
  const bool acts = modes.accesses || modes.eager || TimesLaunches();
  return acts && !CaptureOf(call.Stream(params.hStream)) ? StateOf(native::ToHandle(params.hGraph))
                                                         : nullptr;
}

// It is reported first, since the program may not survive it.
void BeforeLaunch(const DriverCall& call, const cuGraphLaunch_params& params) {
  CUstream stream = call.Stream(params.hStream);
  if (CaptureOf(stream)) return;
  // Only a launch that follows a release can be the first to name freed memory.
  thread_local uint64_t releases_seen = 0;
  const uint64_t releases = ReleaseCount();
  const bool suspect = std::exchange(releases_seen, releases) != releases;
  const Site site =
      CurrentSite(suspect || ChosenModes().eager ? Unwind::kNativeToo : Unwind::kPythonOnly);
  Launched launched{native::ToHandle(params.hGraph),
                    {call.StreamParty(stream), site.id, ThisThread(), Nanos()}};
  NoteLaunch(launched.how);
  TakeRequestToTime();
  if (const auto state = StateOfLaunch(call, params)) {
    if (ChosenModes().eager) LookAtHostBytes(site.id, state->pinned_sources);
    if (Meter() != nullptr) launched.how.measurement = BeginGraph(*state, stream);
    if (TimesLaunches()) BeginTiming(launched.instance, state);
  }
  Report(launched);
  HoldBeforeLaunch(launched.instance, stream);
}

void AfterLaunch(const DriverCall& call, const cuGraphLaunch_params& params) {
  HoldAfterLaunch(call, call.Stream(params.hStream));
  AwaitTiming(call.Stream(params.hStream));
  const auto state = Meter() == nullptr ? nullptr : StateOfLaunch(call, params);
  if (state != nullptr) EndGraph(native::ToHandle(params.hGraph), *state);
}

}  // namespace

void HookLaunches() {
  GG_HOOK_STREAMS(cuGraphLaunch, kBefore, BeforeLaunch);
  GG_HOOK_STREAMS(cuGraphLaunch, kAfter, AfterLaunch);
}

}  // namespace gpugraph::recorder
