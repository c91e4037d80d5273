// Carries out a daemon's calls on the worker's device.
#pragma once

#include <optional>
#include <string>

#include "absl/container/node_hash_map.h"
#include "core/device/inventory.h"
#include "core/device/kernel_output.h"
#include "core/device/live_graph.h"
#include "core/device/replay/loaded_capsule.h"
#include "gpugraph/internal/worker.pb.h"

namespace gpugraph {

class Handler {
 public:
  // Reads go to `window`, which must outlast it.
  explicit Handler(absl::Span<char> window) : window_(window) {}

  // After a failure with the reason kContextEnded, the device is of no more use.
  absl::Status Handle(const internal::WorkerRequest& request, internal::WorkerReply& reply);

 private:
  absl::Status Dispatch(const internal::WorkerRequest& request, internal::WorkerReply& reply);
  absl::Status Open(const internal::WorkerRequest::Open& open);
  absl::Status GetUsage(bool trim, v1::Usage& usage);
  absl::Status Transfer(const internal::WorkerRequest& request);
  absl::Status Apply(const internal::WorkerRequest& request, internal::WorkerReply& reply);
  absl::Status Launch(LiveGraph& graph, const internal::WorkerRequest& request,
                      internal::WorkerReply& reply);
  // In capsule_calls.cc.
  absl::Status OnCapsule(const internal::WorkerRequest& request, internal::WorkerReply& reply);
  absl::Status FinishCapsule(const std::string& name);

  const absl::Span<char> window_;
  bool window_pinned_ = false;
  bool expose_addresses_ = false;
  KernelOutput output_;
  std::optional<Inventory> inventory_;
  // What opening the device made, which is not the callers'.
  ObjectCounts baseline_;
  std::optional<capsule::LoadedCapsule> capsule_;
  absl::node_hash_map<std::string, LiveGraph> graphs_;
};

}  // namespace gpugraph
