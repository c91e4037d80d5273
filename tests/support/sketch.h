// Snapshots of kernel nodes, made in a line or two.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/model/structure.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::test {

class Sketch {
 public:
  // Adds a kernel named after `function` and its id, and returns the id.
  uint32_t Add(const std::string& function, const std::vector<uint32_t>& after = {}) {
    v1::SnapshotNode& node = *snapshot_.add_nodes();
    node.set_id(snapshot_.nodes_size());
    node.set_name(absl::StrCat(function, node.id()));
    node.set_kind(v1::NODE_KIND_KERNEL);
    node.mutable_kernel()->set_function(function);
    for (const uint32_t from : after) Join(from, node.id());
    return node.id();
  }

  // A kernel for each letter, the first of them after `after`. Returns the id of the last.
  uint32_t Chain(const std::string& letters, std::vector<uint32_t> after = {}) {
    for (const char letter : letters) after = {Add(std::string(1, letter), after)};
    return after.empty() ? 0 : after[0];
  }

  void Join(uint32_t from, uint32_t to) {
    v1::Edge& edge = *snapshot_.add_edges();
    edge.set_from_id(from);
    edge.set_to_id(to);
  }

  v1::SnapshotNode& node(uint32_t id) { return *snapshot_.mutable_nodes(static_cast<int>(id) - 1); }

  const v1::Snapshot& Finish() {
    DeriveCounts(snapshot_);
    return snapshot_;
  }

 private:
  v1::Snapshot snapshot_;
};

}  // namespace gpugraph::test
