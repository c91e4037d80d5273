#include "server/contexts/workspace/snapshotter.h"

#include <algorithm>
#include <vector>

#include "absl/time/clock.h"
#include "core/base/duration.h"
#include "core/base/error.h"

namespace gpugraph {
namespace {

// Edits come in bursts, and one snapshot serves a whole burst.
constexpr std::chrono::milliseconds kSettleTime{50};
// Snapshots that no one waits for take at most this share of a context's time.
constexpr int kTimeShare = 20;

}  // namespace

void Snapshotter::Outdate(OwnedGraph& graph) {
  due_.try_emplace(&graph, SteadyClock::now() + kSettleTime + kTimeShare * graph.read_back_time);
}

absl::Status Snapshotter::BeforeLaunch(const OwnedGraph& graph) {
  std::vector<OwnedGraph*> needed;
  for (const auto& [other, due] : due_) {
    if (other == &graph || other->read_back_time.count() == 0 || other->record->IsAwaited()) {
      needed.push_back(other);
    }
  }
  for (OwnedGraph* other : needed) {
    absl::Status status = ReadBack(*other);
    if (!status.ok() && other == &graph) return status;
  }
  return absl::OkStatus();
}

SteadyClock::time_point Snapshotter::CatchUp() {
  SteadyClock::time_point next = SteadyClock::time_point::max();
  std::vector<OwnedGraph*> ready;
  for (const auto& [graph, due] : due_) {
    if (graph->record->IsAwaited() || due <= SteadyClock::now()) {
      ready.push_back(graph);
    } else {
      next = std::min(next, due);
    }
  }
  for (OwnedGraph* graph : ready) ReadBack(*graph).IgnoreError();  // its readers are told
  return next;
}

absl::Status Snapshotter::ReadBack(OwnedGraph& graph) {
  const SteadyClock::time_point start = SteadyClock::now();
  internal::WorkerRequest request = About(graph.id);
  request.mutable_read_back();
  internal::WorkerReply reply;
  if (absl::Status status = worker_.Call(request, reply); !status.ok()) {
    // It stays behind until a reader or a launch asks again.
    due_[&graph] = SteadyClock::time_point::max();
    graph.record->FailWaiters(status);
    return status;
  }
  const auto snapshot = std::make_shared<PackedSnapshot>(std::move(*reply.mutable_snapshot()));
  graph.blueprint->planner().symbols().Describe(snapshot->mutable_frame());
  v1::SnapshotInfo& info = *snapshot->mutable_frame().mutable_info();
  info.set_name(graph.id);
  info.set_origin(v1::ORIGIN_BUILT);
  *info.mutable_device() = record_.device();
  info.set_revision(graph.revision);
  *info.mutable_create_time() = ToProto(absl::Now());
  graph.record->Publish(snapshot, reply.summary());
  graph.read_back_time = SteadyClock::now() - start;
  due_.erase(&graph);
  return absl::OkStatus();
}

}  // namespace gpugraph
