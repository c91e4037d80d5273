// The capsule of a context. Its bytes only pass through here, on their way to the worker.
#pragma once

#include <optional>

#include "gpugraph/v1/capsule_service.pb.h"
#include "server/contexts/workspace/launcher.h"

namespace gpugraph {

class Capsules {
 public:
  Capsules(ContextRecord& record, WorkerLink& worker, Resources& resources, Graphs& graphs,
           Launcher& launcher)
      : record_(record),
        worker_(worker),
        resources_(resources),
        graphs_(graphs),
        launcher_(launcher) {}

  // Once Begin has succeeded, the load is the caller's until Finish succeeds or Abandon is called.
  absl::Status Begin(const v1::Capsule& capsule);
  absl::Status Add(std::string data);
  absl::Status Finish(v1::Graph& loaded);
  void Abandon();

  absl::Status Reset(const v1::ResetCapsuleRequest& request);
  absl::Status Replay(const v1::ReplayCapsuleRequest& request, v1::ReplayCapsuleResponse& response);
  absl::Status Step(const v1::StepCapsuleRequest& request, v1::StepCapsuleResponse& response);

 private:
  struct Loading {
    v1::Snapshot snapshot;
    uint64_t quota_bytes = 0;
  };

  absl::Status CheckEmpty() const;
  absl::Status CheckLimits(const v1::Capsule& capsule) const;
  absl::StatusOr<OwnedGraph*> Find(const std::string& name, const std::string& uid);
  // Buffers in place of its graph memory, for when its nodes run one by one.
  absl::Status ProvideStandIns(OwnedGraph& graph);
  absl::Status Search(OwnedGraph& graph, const v1::ReplayCapsuleRequest& request, bool for_nan,
                      v1::CheckReport& found);

  ContextRecord& record_;
  WorkerLink& worker_;
  Resources& resources_;
  Graphs& graphs_;
  Launcher& launcher_;
  std::optional<Loading> loading_;
  uint64_t memory_bytes_ = 0;
};

}  // namespace gpugraph
