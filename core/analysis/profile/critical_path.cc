#include "core/analysis/profile/critical_path.h"

#include <algorithm>

namespace gpugraph {
namespace {

enum class Bodies { kAll, kLongest };

class LongestChains {
 public:
  LongestChains(const Structure& structure, absl::Span<const uint64_t> weights, Bodies bodies)
      : structure_(structure),
        bodies_(bodies),
        finish_(structure.node_count()),
        previous_(structure.node_count(), Structure::kNone),
        last_(structure.scopes().size(), Structure::kNone) {
    // Backwards, so that bodies are measured before their containers.
    for (uint32_t scope = last_.size(); scope-- > 0;) {
      for (const uint32_t node : structure.Order(scope)) {
        for (const uint32_t edge : structure.EdgesInto(node)) {
          KeepLater(structure.From(edge), previous_[node]);
        }
        finish_[node] = Finish(previous_[node]) + weights[node];
        for (const uint32_t body : BodiesOnPath(node)) finish_[node] += Finish(last_[body]);
        KeepLater(node, last_[scope]);
      }
    }
  }

  WeighedPath Path() const {
    WeighedPath path{.weight = Finish(last_[Structure::kTopLevel])};
    Append(Structure::kTopLevel, path.ids);
    return path;
  }

 private:
  uint64_t Finish(uint32_t node) const { return node == Structure::kNone ? 0 : finish_[node]; }

  void KeepLater(uint32_t node, uint32_t& kept) const {
    if (kept == Structure::kNone || finish_[node] > finish_[kept]) kept = node;
  }

  std::vector<uint32_t> BodiesOnPath(uint32_t node) const {
    std::vector<uint32_t> scopes;
    for (int body = 0; body < structure_.node(node).bodies_size(); ++body) {
      const uint32_t scope = structure_.BodyScope(node, body);
      if (Finish(last_[scope]) > 0) scopes.push_back(scope);
    }
    if (bodies_ == Bodies::kAll || scopes.empty()) return scopes;
    return {std::ranges::max(scopes, {}, [&](uint32_t scope) { return Finish(last_[scope]); })};
  }

  void Append(uint32_t scope, std::vector<uint32_t>& ids) const {
    std::vector<uint32_t> chain;
    for (uint32_t node = last_[scope]; node != Structure::kNone; node = previous_[node]) {
      chain.push_back(node);
    }
    std::ranges::reverse(chain);
    for (const uint32_t node : chain) {
      ids.push_back(structure_.node(node).id());
      for (const uint32_t body : BodiesOnPath(node)) Append(body, ids);
    }
  }

  const Structure& structure_;
  Bodies bodies_;
  std::vector<uint64_t> finish_;  // from the start of the node's scope
  std::vector<uint32_t> previous_;
  std::vector<uint32_t> last_;  // by scope
};

}  // namespace

WeighedPath CriticalPath(const Structure& structure, absl::Span<const uint64_t> weights) {
  return LongestChains(structure, weights, Bodies::kAll).Path();
}

std::vector<uint32_t> CriticalPath(const v1::Snapshot& snapshot) {
  const Structure structure(snapshot);
  const std::vector<uint64_t> ones(structure.node_count(), 1);
  return LongestChains(structure, ones, Bodies::kLongest).Path().ids;
}

}  // namespace gpugraph
