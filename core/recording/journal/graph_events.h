// The journal's events about captures, graphs and instances.
#pragma once

#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "core/recording/journal/memory_events.h"

namespace gpugraph::recorder {

// Also sent when a node of a graph gets new parameters.
struct NodeMade {
  Handle node = 0;
  uint64_t capture = 0;
  Work work;
  SiteId site = 0;
  std::string nvtx_range;
  uint32_t thread = 0;

  auto Fields() { return std::tie(node, capture, work, site, nvtx_range, thread); }
};

struct NodeCloned {
  Handle clone = 0;
  Handle original = 0;

  auto Fields() { return std::tie(clone, original); }
};

struct NodesDestroyed {
  std::vector<Handle> nodes;

  auto Fields() { return std::tie(nodes); }
};

struct CaptureBegan {
  uint64_t capture = 0;
  uint32_t thread = 0;
  SiteId site = 0;
  uint64_t nanos = 0;
  Handle stream = 0;
  // The private pool that PyTorch was asked to share, or 0.
  uint64_t pool = 0;

  auto Fields() { return std::tie(capture, thread, site, nanos, stream, pool); }
};

// A capture refused the call, and went on without it.
struct Refused {
  uint64_t capture = 0;
  std::string call;
  std::vector<Work> works;
  SiteId site = 0;

  auto Fields() { return std::tie(capture, call, works, site); }
};

struct CaptureRuined {
  uint64_t capture = 0;
  std::string call;
  std::string error;
  uint32_t thread = 0;
  SiteId site = 0;

  auto Fields() { return std::tie(capture, call, error, thread, site); }
};

struct CaptureEnded {
  uint64_t capture = 0;
  // 0 if it failed.
  Handle graph = 0;
  // Whether it failed for want of a join, and the nodes that nothing waited for.
  bool unjoined = false;
  std::vector<Handle> loose_ends;
  SiteId site = 0;
  uint64_t nanos = 0;

  auto Fields() { return std::tie(capture, graph, unjoined, loose_ends, site, nanos); }
};

struct CopiedNode {
  Handle handle = 0;
  // The container's index plus one, or 0.
  uint32_t parent = 0;
  uint32_t body = 0;
  Work work;
  std::vector<native::Dependency> dependencies;

  auto Fields() { return std::tie(handle, parent, body, work, dependencies); }
};

struct ConditionDefault {
  Handle condition = 0;
  uint32_t value = 0;

  auto Fields() { return std::tie(condition, value); }
};

struct GraphCopy {
  Handle graph = 0;
  // A container comes just before the nodes of its bodies.
  std::vector<CopiedNode> nodes;
  std::vector<ConditionDefault> defaults;

  auto Fields() { return std::tie(graph, nodes, defaults); }
};

struct Instantiated {
  Handle instance = 0;
  GraphCopy graph;
  std::string device_name;
  uint32_t device = 0;
  // Whether its nodes can be seen to run.
  bool leaves_trail = false;
  // The driver's error, if there is no instance.
  std::string error;
  SiteId site = 0;
  // CUgraphInstantiate_flags.
  uint64_t flags = 0;
  // How long the driver took.
  uint64_t call_nanos = 0;
  // Its 16 bytes, or none.
  std::string device_uuid;

  auto Fields() {
    return std::tie(instance, graph, device_name, device, leaves_trail, error, site, flags,
                    call_nanos, device_uuid);
  }
};

struct Updated {
  Handle instance = 0;
  GraphCopy graph;
  // Why the driver refused. Empty if it did not.
  std::string refusal;
  SiteId site = 0;
  uint64_t call_nanos = 0;

  auto Fields() { return std::tie(instance, graph, refusal, site, call_nanos); }
};

// New parameters for a node of an instance, or for all the nodes inside a child node.
struct NodeUpdated {
  Handle instance = 0;
  Handle node = 0;
  bool inside = false;
  std::vector<Work> works;

  auto Fields() { return std::tie(instance, node, inside, works); }
};

struct NodeEnabled {
  Handle instance = 0;
  Handle node = 0;
  bool enabled = true;

  auto Fields() { return std::tie(instance, node, enabled); }
};

// A profile was asked for, and the probe will time so many of the instance's next launches.
struct TimingBegan {
  Handle instance = 0;
  uint32_t launches = 0;

  auto Fields() { return std::tie(instance, launches); }
};

// The launch that was just reported waits until the collector has said whether it wants a capsule.
struct LaunchHeld {
  Handle instance = 0;

  auto Fields() { return std::tie(instance); }
};

struct InstanceDestroyed {
  Handle instance = 0;

  auto Fields() { return std::tie(instance); }
};

}  // namespace gpugraph::recorder
