// diverges: the first node whose output differs between runs of a capsule, on one device or two.
// Runs are compared by checksums, and only that node's output is read.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "gpugraph/v1/capsule_service.pb.h"

namespace gpugraph::capsule {

// A capsule on a device: in this process, or behind a daemon.
class Runner {
 public:
  virtual ~Runner() = default;

  // As the RPC of that name, with the graph and the timeout left to it.
  virtual absl::StatusOr<v1::StepCapsuleResponse> Step(v1::StepCapsuleRequest request) = 0;
  virtual absl::StatusOr<std::string> Read(const v1::Operand& operand) = 0;

  // For two devices: what to call this one, and its model.
  std::string label;
  std::string model;
};

// `second` is null to compare runs on one device.
absl::StatusOr<v1::CheckReport> FindDivergence(const v1::Snapshot& snapshot, Runner& first,
                                               Runner* second);

// Of two runs whose nodes all agree one by one, but whose whole launches do not.
v1::Finding DivergenceOfWholeLaunch(const v1::Snapshot& snapshot);

}  // namespace gpugraph::capsule
