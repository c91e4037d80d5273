// Keeps the snapshots of a context's graphs close behind their changes.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/plan/blueprint.h"
#include "server/contexts/workspace/worker_link.h"

namespace gpugraph {

// One graph of a context, as the context's own turn sees it.
struct OwnedGraph {
  // A capsule has no spec, and its snapshot is the one that was recorded.
  bool is_capsule() const { return blueprint == nullptr; }
  absl::Status CheckComplete() const {
    return is_capsule() ? absl::OkStatus() : blueprint->planner().CheckComplete();
  }

  std::string id;
  std::unique_ptr<Blueprint> blueprint;
  std::shared_ptr<GraphRecord> record;
  uint64_t revision = 1;
  bool instantiated = false;
  // What it has taken of the context's quota.
  uint64_t memory_bytes = 0;
  // Zero until it has been read back.
  SteadyClock::duration read_back_time{};
  // Of its latest launch, for each repeat.
  absl::Duration device_time;
  // The context's buffers that come and go with it.
  absl::flat_hash_set<std::string> capsule_buffers;
};

class Snapshotter {
 public:
  Snapshotter(const ContextRecord& record, WorkerLink& worker) : record_(record), worker_(worker) {}

  // Notes that its snapshot is behind. It must be forgotten before it is destroyed.
  void Outdate(OwnedGraph& graph);
  void Forget(OwnedGraph& graph) { due_.erase(&graph); }
  bool IsCurrent(const OwnedGraph& graph) const { return !due_.contains(&graph); }
  bool AllCurrent() const { return due_.empty(); }

  // A launch may hang or fault, and then nothing can be read. So this reads back its graph, and any
  // that has no snapshot at all or that a reader waits for.
  absl::Status BeforeLaunch(const OwnedGraph& graph);
  // Reads back the graphs whose time has come, and returns when the next one's does.
  SteadyClock::time_point CatchUp();

 private:
  absl::Status ReadBack(OwnedGraph& graph);

  const ContextRecord& record_;
  WorkerLink& worker_;
  absl::flat_hash_map<OwnedGraph*, SteadyClock::time_point> due_;
};

}  // namespace gpugraph
