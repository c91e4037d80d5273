// From a node's id to its index in a list that only grows.
#pragma once

#include <cstdint>
#include <limits>

#include "absl/container/flat_hash_map.h"

namespace gpugraph {

// Ids count up until a graph is edited, and such a run takes no memory and no search.
class IdIndex {
 public:
  static constexpr uint32_t kNone = std::numeric_limits<uint32_t>::max();

  uint32_t size() const { return size_; }

  // Gives it the next index.
  void Add(uint32_t id) {
    if (size_ == 0) first_id_ = id;
    if (run_ == size_ && id - first_id_ == run_) {
      ++run_;
    } else {
      after_run_[id] = size_;
    }
    ++size_;
  }

  // kNone if there is no such node.
  uint32_t Find(uint32_t id) const {
    if (id - first_id_ < run_) return id - first_id_;
    const auto found = after_run_.find(id);
    return found == after_run_.end() ? kNone : found->second;
  }

 private:
  uint32_t size_ = 0;
  uint32_t first_id_ = 0;
  uint32_t run_ = 0;
  absl::flat_hash_map<uint32_t, uint32_t> after_run_;
};

}  // namespace gpugraph
