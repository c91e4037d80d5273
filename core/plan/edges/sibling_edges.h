// The edges among the nodes of one body, or of the top level: those named, and those inferred.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "absl/types/span.h"
#include "core/model/reachability.h"
#include "core/plan/edges/access_history.h"

namespace gpugraph {

// Siblings are numbered from 0 in declaration order, across all batches.
class SiblingEdges {
 public:
  struct Parent {
    uint32_t sibling = 0;
    v1::EdgePort port = v1::EDGE_PORT_UNSPECIFIED;
    v1::EdgeType type = v1::EDGE_TYPE_UNSPECIFIED;

    bool has_data() const {
      return port != v1::EDGE_PORT_UNSPECIFIED || type != v1::EDGE_TYPE_UNSPECIFIED;
    }
  };

  struct Sibling {
    // It and the nodes of its bodies, as indexes into the plan.
    int plan_begin = 0;
    int plan_end = 0;
    // On the way in, the parents that it names; on the way out, all that it needs.
    absl::InlinedVector<Parent, 1> parents;
  };

  explicit SiblingEdges(bool infer) : infer_(infer) {}

  // Settles the parents of the next siblings, which may name earlier ones and each other.
  absl::Status Add(absl::Span<Sibling> batch, const v1::Snapshot& plan);

  // The siblings of one cycle in the last batch, in the direction of the edges. Empty if none.
  const std::vector<uint32_t>& cycle() const { return cycle_; }

 private:
  void AddConflicts(uint32_t number, Sibling& sibling, const v1::Snapshot& plan);
  void DropImplied(uint32_t number, Sibling& sibling);
  void FindCycle(absl::Span<const Sibling> batch, const std::vector<uint32_t>& order);

  bool infer_;
  uint32_t count_ = 0;
  AccessHistory history_;
  Reachability reachability_;
  // A node may wait for a later one, so Reachability numbers the siblings in an order of its own.
  std::vector<uint32_t> rank_of_sibling_;
  std::vector<uint32_t> sibling_of_rank_;
  std::vector<uint32_t> scratch_;
  std::vector<uint32_t> cycle_;
};

}  // namespace gpugraph
