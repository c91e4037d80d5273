// The journal: what the probe inside a program tells the collector outside it.
//
// A field's number in a saved journal is its place in Fields(), and an event's is its place in
// Event. So new ones go at the end, and none is ever taken out.
#pragma once

#include <variant>

#include "core/recording/journal/graph_events.h"
#include "core/recording/journal/memory_events.h"
#include "core/recording/journal/sites.h"
#include "core/recording/journal/stream_events.h"

namespace gpugraph::recorder {

// Something was not recorded.
struct Warned {
  std::string message;

  auto Fields() { return std::tie(message); }
};

// What its launcher has told the process of its part in a distributed job.
struct Ranked {
  uint32_t rank = 0;
  uint64_t job = 0;

  auto Fields() { return std::tie(rank, job); }
};

using Event = std::variant<SiteSeen, Warned, Allocated, Released, MappingsSeen, HostBytesChanged,
                           FunctionSeen, CodeUnloaded, NodeMade, NodeCloned, NodesDestroyed,
                           CaptureBegan, Refused, CaptureRuined, CaptureEnded, Instantiated,
                           Updated, NodeUpdated, NodeEnabled, InstanceDestroyed, StreamMade,
                           Discarded, Ordered, Ran, Launched, GridsSeen, Measured, Timed, Glimpsed,
                           Faulted, AllocationFailed, Ranked, TimingBegan, LaunchHeld>;

}  // namespace gpugraph::recorder
