// Runs a plan one kernel, copy or memset at a time, and follows its conditionals on the host.
#pragma once

#include <memory>
#include <string>

#include "absl/container/btree_map.h"
#include "core/device/built_graph.h"

namespace gpugraph::capsule {

struct Step {
  // The node's index in the plan.
  uint32_t node = 0;
  // From 1.
  uint64_t number = 0;
  // Of its innermost loop, from 1. 0 outside any.
  uint64_t pass = 0;
};

class Stepper {
 public:
  enum class Ending : uint8_t { kDone, kStopped, kCutShort };
  // It calls Run, or not, and returns whether to go on.
  using Visit = absl::FunctionRef<absl::StatusOr<bool>(const Step&)>;

  // Alloc and free nodes do nothing. The inventory has a buffer in place of each of theirs.
  // `fault` gets the node of a step that faults.
  Stepper(Inventory& inventory, const v1::Snapshot& plan, v1::Fault& fault);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  absl::StatusOr<Ending> Walk(absl::Duration timeout, Visit visit);
  absl::Status Run(const Step& step);

 private:
  struct Alone {
    v1::Snapshot plan;
    std::unique_ptr<BuiltGraph> built;
  };

  absl::StatusOr<Ending> WalkScope(uint32_t scope, uint64_t pass, Visit visit);
  absl::StatusOr<Ending> WalkConditional(uint32_t index, uint64_t pass, Visit visit);
  std::vector<std::string> ConditionsFor(const v1::SnapshotNode& node) const;
  v1::Snapshot PlanAlone(const v1::SnapshotNode& node) const;
  void AddReader(const std::string& condition, uint32_t slot, uint32_t& last,
                 v1::Snapshot& alone) const;

  Inventory& inventory_;
  const v1::Snapshot& plan_;
  v1::Fault& fault_;
  const Structure structure_;
  std::vector<std::vector<uint32_t>> orders_;  // by scope
  absl::flat_hash_map<std::string, const v1::SnapshotBuffer*> buffers_;
  // The conditional node that each condition steers, and its value now.
  absl::flat_hash_map<std::string, const v1::SnapshotNode*> steered_;
  absl::flat_hash_map<std::string, uint32_t> values_;
  v1::SnapshotBuffer slots_;
  // The nodes of loops, by their index and the values of their conditions.
  absl::btree_map<std::vector<uint32_t>, Alone> kept_;
  absl::Time deadline_;
  uint64_t steps_ = 0;
};

}  // namespace gpugraph::capsule
