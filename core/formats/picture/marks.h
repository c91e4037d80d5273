// What a picture highlights: findings and the critical path, moved onto the nodes that folding
// shows.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "core/analysis/fold/fold.h"
#include "core/model/structure.h"
#include "gpugraph/v1/finding.pb.h"
#include "gpugraph/v1/profile.pb.h"

namespace gpugraph::picture {

struct Mark {
  const v1::Finding* finding = nullptr;  // the most severe
  uint32_t culprit = Structure::kNone;   // the node that it names, which may be a folded twin
  bool critical = false;

  void Merge(const Mark& other);
};

// Nodes are named by their index in the snapshot. The report must outlive this.
class Marks {
 public:
  struct Race {
    uint32_t first = 0;
    uint32_t second = 0;
    const v1::Finding* finding = nullptr;
  };

  Marks(const Structure& structure, const Folding& folding, const v1::CheckReport& report,
        const std::optional<v1::Profile>& profile);

  const Mark& Of(uint32_t node) const { return own_[node]; }
  // With the marks of the nodes in its bodies.
  const Mark& Within(uint32_t node) const { return within_[node]; }
  bool IsCritical(uint32_t from, uint32_t to) const {
    return critical_edges_.contains(std::pair(stand_ins_[from], stand_ins_[to]));
  }
  const std::vector<Race>& races() const { return races_; }
  // The nodes on the critical path, where a container counts as itself plus its deepest body.
  uint32_t critical_length() const { return critical_length_; }

 private:
  void FindStandIns(const FoldedScope& scope, const std::vector<Block>& blocks);
  void MarkFindings(const v1::CheckReport& report);
  void MarkCriticalPath(const std::optional<v1::Profile>& profile);

  const Structure& structure_;
  std::vector<uint32_t> stand_ins_;  // each node's twin in the first copy of its block
  std::vector<Mark> own_;
  std::vector<Mark> within_;
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> critical_edges_;
  std::vector<Race> races_;
  uint32_t critical_length_ = 0;
};

}  // namespace gpugraph::picture
