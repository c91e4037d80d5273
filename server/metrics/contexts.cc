// Each device's contexts, their launches, and how their workers ended.
#include <map>
#include <utility>

#include "server/metrics/collectors.h"

namespace gpugraph::metrics {
namespace {

constexpr Metric kLiveContexts = {"gpugraph_contexts", "Contexts that have not ended."};
constexpr Metric kContextLimit = {"gpugraph_contexts_limit",
                                  "The most contexts that the daemon holds, on all devices."};
constexpr Metric kLaunches = {"gpugraph_launches_total",
                              "Runs of graphs that reached their end, repeats included."};
constexpr Metric kLaunchDuration = {
    "gpugraph_launch_duration_seconds",
    "The time of each launch call in the default mode, divided by its repeats."};
constexpr Metric kWorkerDeaths = {"gpugraph_worker_deaths_total",
                                  "Workers that have ended, each with its context."};
constexpr Metric kCanaries = {"gpugraph_canaries_total",
                              "Trial launches, which follow the death of a worker."};

constexpr std::pair<v1::ContextState, const char*> kCauses[] = {
    {v1::CONTEXT_STATE_FAULTED, "faulted"}, {v1::CONTEXT_STATE_TIMED_OUT, "timed_out"},
    {v1::CONTEXT_STATE_LOST, "lost"},       {v1::CONTEXT_STATE_EXPIRED, "expired"},
    {v1::CONTEXT_STATE_DELETED, "deleted"},
};

}  // namespace

void CollectContexts(Registry& registry, Page& page) {
  std::map<std::string, int> live_by_device;
  for (const auto& context : registry.List()) {
    if (!context->record().ended()) ++live_by_device[context->record().device().id()];
  }
  page.AddGauge(kContextLimit, {}, registry.limits().contexts);
  for (const auto& [id, tally] : registry.tallies().All()) {
    const Labels device = {{"device_id", id}};
    page.AddGauge(kLiveContexts, device, live_by_device[id]);
    page.AddCounter(kLaunches, device, tally->launches);
    page.AddHistogram(kLaunchDuration, device, tally->launch_times);
    page.AddCounter(kCanaries, Plus(device, "result", "passed"), tally->canaries_passed);
    page.AddCounter(kCanaries, Plus(device, "result", "failed"), tally->canaries_failed);
    page.AddCounter(kCanaries, Plus(device, "result", "crowded_out"), tally->canaries_crowded_out);
    for (const auto& [state, cause] : kCauses) {
      page.AddCounter(kWorkerDeaths, Plus(device, "cause", cause), tally->contexts_ended_as[state]);
    }
  }
}

}  // namespace gpugraph::metrics
