// A capsule on the server: one launch of a recorded program's graph, with its code and memory.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

#include "client/cpp/context.h"
#include "core/base/capsule_file.h"
#include "gpugraph/v1/capsule_service.pb.h"

namespace gpugraph::client {

struct ReplayOptions {
  bool find_nan = false;
  bool twice = false;
  v1::LaunchMode mode = v1::LAUNCH_MODE_UNSPECIFIED;
  // For the launch, and for each run of a search; the server's 60 s if absent.
  std::optional<absl::Duration> timeout;
};

// Its regions are the buffers of its context.
class Capsule {
 public:
  using Progress = std::function<void(uint64_t sent_bytes, uint64_t all_bytes)>;

  // The context must be empty. After the reason kAddressesTaken, a new one may well do.
  static absl::StatusOr<Capsule> Load(const Context& context, const CapsuleFile& file,
                                      const Progress& progress = nullptr);
  // For one that was loaded earlier.
  explicit Capsule(Graph graph) : graph_(std::move(graph)) {}

  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }

  // Puts its memory back to what it was before the launch.
  absl::Status Reset() const;
  // Resets it, launches it, and compares its memory with the program's.
  absl::StatusOr<v1::ReplayCapsuleResponse> Replay(const ReplayOptions& options = {}) const;
  // Resets it, and runs its nodes one by one. The request needs no name.
  absl::StatusOr<v1::StepCapsuleResponse> Step(v1::StepCapsuleRequest request) const;

 private:
  Graph graph_;
};

}  // namespace gpugraph::client
