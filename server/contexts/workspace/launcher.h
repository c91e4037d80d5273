// Runs a context's graphs, and ends the context when a launch faults or cannot be stopped.
#pragma once

#include <algorithm>

#include "server/contexts/workspace/graphs.h"
#include "server/contexts/workspace/launch_memory.h"

namespace gpugraph {

// Null if it has none.
template <typename Request>
const google::protobuf::Duration* TimeoutIn(const Request& request) {
  return request.has_timeout() ? &request.timeout() : nullptr;
}

// Errors blame fields of the launch. It must stay as it is from Start until Finish.
class Launcher {
 public:
  Launcher(ContextRecord& record, WorkerLink& worker, Graphs& graphs, Snapshotter& snapshotter,
           LaunchMemory& memory)
      : record_(record),
        worker_(worker),
        graphs_(graphs),
        snapshotter_(snapshotter),
        memory_(memory) {}

  // Whether Start has nothing to prepare, and so returns at once.
  bool IsPrepared(const v1::Launch& launch);
  absl::Status Start(const v1::Launch& launch, v1::LaunchResult& result);
  // How long the launch that Start sent will take on the device, if it is like the last.
  absl::Duration Expected(const v1::Launch& launch) const {
    return running_->device_time * std::max(launch.repeat(), 1U);
  }
  // Waits for that launch.
  absl::Status Finish(const v1::Launch& launch, v1::LaunchResult& result);

  // Times the nodes, and returns the snapshot that ran, with its timeline.
  absl::StatusOr<GraphRecord::Copy> Time(const v1::ProfileGraphRequest& request);

  // For a call that runs a capsule's nodes up to `runs` times, and keeps the timeout of each
  // itself. What it finds joins the graph's findings, even if it then faults.
  absl::Status Search(OwnedGraph& graph, internal::WorkerRequest& request,
                      const google::protobuf::Duration* timeout, int runs,
                      internal::WorkerReply& reply);

 private:
  void PublishMeasured(const v1::LaunchResult& result);
  absl::Status SetVariables(OwnedGraph& graph, const v1::Launch& launch, v1::Update& update);
  absl::Status Send(OwnedGraph& graph, internal::WorkerRequest& request, absl::Duration timeout,
                    absl::Duration grace);
  absl::Status Receive(internal::WorkerReply& reply);
  void CountLaunches(uint32_t launches, std::optional<absl::Duration> each);
  absl::Status EndContext(const absl::Status& failure, const internal::WorkerReply& reply);

  ContextRecord& record_;
  WorkerLink& worker_;
  Graphs& graphs_;
  Snapshotter& snapshotter_;
  LaunchMemory& memory_;

  OwnedGraph* running_ = nullptr;
  absl::Duration timeout_;
  SteadyClock::time_point start_;
  SteadyClock::time_point deadline_;
};

}  // namespace gpugraph
