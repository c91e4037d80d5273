// The structure of random graphs: names, bodies, conditions and the lives of graph memory.
#pragma once

#include <string>

#include "absl/container/flat_hash_set.h"
#include "core/plan/spec_walk.h"
#include "tests/support/random_graph_work.h"

namespace gpugraph::test {

// What surrounds a list of nodes.
struct Nesting {
  Nesting Inside(const v1::Node& container) const {
    return {depth + 1, in_conditional || container.has_conditional(),
            in_child || container.has_child()};
  }

  int depth = 0;
  bool in_conditional = false;
  bool in_child = false;
};

// Whether the node may be removed, replaced or disabled alone. The others steer a conditional, or
// allocate, first fill or free graph memory.
bool IsLoose(const v1::Node& node);
// Whether the node was made to steer `conditional`.
bool Steers(const v1::Node& node, const v1::Node& conditional);

class RandomSteps {
 public:
  RandomSteps(Dice dice, const RandomGraphOptions& options, const v1::GraphSpec& spec);

  void Add(int steps, Nesting nesting, NodeList& nodes);
  // The conditions and graph memory that the added nodes need, and `spec` lacks.
  const v1::GraphSpec& declarations() const { return declarations_; }

 private:
  std::string FreshName(const std::string& prefix);
  void AddLoose(v1::Node node, NodeList& nodes);
  void AddStep(Nesting nesting, NodeList& nodes);
  void AddConditional(Nesting nesting, NodeList& nodes);
  void AddGraphMemory(NodeList& nodes);

  Dice dice_;
  const RandomGraphOptions& options_;
  RandomWork work_;
  absl::flat_hash_set<std::string> names_;
  int next_name_ = 0;
  v1::GraphSpec declarations_;
};

}  // namespace gpugraph::test
