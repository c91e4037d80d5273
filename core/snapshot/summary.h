// The figures of a snapshot.
#pragma once

#include <cstdint>
#include <map>

#include "core/model/structure.h"

namespace gpugraph {

v1::Summary Summarize(const v1::Snapshot& snapshot);

// The same, for nodes that pass one by one and are not kept.
class Summarizer {
 public:
  void Add(const v1::SnapshotNode& node);
  void Merge(const Summarizer& other);
  // Only the info, edges and roots of `rest` are used.
  v1::Summary Finish(const v1::Snapshot& rest, const Structure& structure) &&;

 private:
  std::map<v1::NodeKind, uint64_t> kinds_;
  std::map<v1::AccessSource, uint64_t> sources_;
  uint64_t bytes_copied_ = 0;
  uint64_t bytes_set_ = 0;
};

// Follows a change to a node's values.
void Recount(const v1::SnapshotNode& before, const v1::SnapshotNode& after, v1::Summary& summary);

}  // namespace gpugraph
