// Races equal those of a search that tries every pair of nodes and every byte.

#include <map>
#include <random>
#include <set>

#include "tests/core/analysis/checks/found.h"
#include "tests/support/property.h"

namespace gpugraph::test {
namespace {

class RandomSketch {
 public:
  explicit RandomSketch(uint32_t seed) : random_(seed) { AddSiblings(0, 0, 0); }

  v1::Snapshot graph;

 private:
  uint32_t Below(uint32_t bound) { return random_() % bound; }

  void AddSiblings(uint32_t parent, uint32_t body, int depth) {
    std::vector<uint32_t> ids;
    for (uint32_t left = depth == 0 ? 2 + Below(9) : Below(4); left > 0; --left) {
      v1::SnapshotNode& node = AddKernel(graph);
      node.set_parent_id(parent);
      node.set_body_index(body);
      ids.push_back(node.id());
      if (depth < 2 && Below(6) == 0) {
        MakeContainer(node, depth);
      } else {
        node.set_disabled(Below(10) == 0);
        for (uint32_t accesses = Below(3); accesses > 0; --accesses) AddAccess(node);
      }
    }
    // Shuffled, so that edges also run against the order of declaration.
    std::ranges::shuffle(ids, random_);
    const uint32_t density = 1 + Below(7);
    for (size_t to = 0; to < ids.size(); ++to) {
      for (size_t from = 0; from < to; ++from) {
        if (Below(8) >= density) continue;
        v1::Edge& edge = *graph.add_edges();
        edge.set_from_id(ids[from]);
        edge.set_to_id(ids[to]);
        if (graph.nodes(ids[from] - 1).has_kernel() && Below(6) == 0) {
          edge.set_type(v1::EDGE_TYPE_PROGRAMMATIC);
        }
      }
    }
  }

  void MakeContainer(v1::SnapshotNode& node, int depth) {
    const bool child = Below(2) == 0;
    node.clear_kernel();
    node.set_kind(child ? v1::NODE_KIND_CHILD : v1::NODE_KIND_CONDITIONAL);
    if (!child) node.mutable_conditional()->set_type(v1::CONDITIONAL_TYPE_SWITCH);
    const uint32_t bodies = child ? 1 : 1 + Below(3);
    for (uint32_t body = 0; body < bodies; ++body) {
      node.add_bodies();
      AddSiblings(node.id(), body, depth + 1);
    }
  }

  void AddAccess(v1::SnapshotNode& node) {
    const auto mode = static_cast<v1::AccessMode>(1 + Below(3));
    const uint32_t offset = Below(24);
    const uint32_t width = 1 + Below(8);
    v1::Access& access = Touch(node, mode, offset, width, Below(4) == 0 ? "y" : "x");
    access.set_guessed(Below(6) == 0);
    if (Below(3) != 0) return;
    access.set_rows(1 + Below(3));
    access.set_row_pitch(Below(2) == 0 ? 8 : 12);
    access.set_slices(1 + Below(2));
    access.set_slice_pitch(36 + 4 * Below(4));
  }

  std::mt19937 random_;
};

class EveryPair {
 public:
  explicit EveryPair(const v1::Snapshot& graph) : graph_(graph) {}

  // The code for two nodes, or "".
  std::string Code(const v1::SnapshotNode& a, const v1::SnapshotNode& b) const {
    if (a.disabled() || b.disabled() || !Collide(a, b, /*guesses=*/true)) return "";
    const auto mine = Lineage(a);
    const auto theirs = Lineage(b);
    const auto [x, y] = std::ranges::mismatch(mine, theirs);
    if ((*x)->body_index() != (*y)->body_index()) return "";
    const uint32_t p = (*x)->id();
    const uint32_t q = (*y)->id();
    if (Path(p, q, /*ordinary_first=*/true) || Path(q, p, true)) return "";
    const auto is_branch = [](const auto* node) { return node->has_conditional(); };
    const bool certain = Collide(a, b, false) && !Path(p, q, false) && !Path(q, p, false) &&
                         std::none_of(x, mine.end(), is_branch) &&
                         std::none_of(y, theirs.end(), is_branch);
    return certain ? "race" : "possible-race";
  }

 private:
  static std::set<uint64_t> Bytes(const v1::Access& access) {
    std::set<uint64_t> bytes;
    for (uint64_t z = 0; z < std::max<uint64_t>(access.slices(), 1); ++z) {
      for (uint64_t y = 0; y < std::max<uint64_t>(access.rows(), 1); ++y) {
        for (uint64_t x = 0; x < access.width_bytes(); ++x) {
          bytes.insert(access.offset() + z * access.slice_pitch() + y * access.row_pitch() + x);
        }
      }
    }
    return bytes;
  }

  static bool Collide(const v1::SnapshotNode& a, const v1::SnapshotNode& b, bool guesses) {
    for (const v1::Access& p : a.accesses()) {
      for (const v1::Access& q : b.accesses()) {
        if (p.name() != q.name() || (!guesses && (p.guessed() || q.guessed()))) continue;
        if (p.mode() == v1::ACCESS_MODE_READ && q.mode() == v1::ACCESS_MODE_READ) continue;
        const std::set<uint64_t> bytes = Bytes(p);
        if (std::ranges::any_of(Bytes(q), [&](uint64_t at) { return bytes.contains(at); }))
          return true;
      }
    }
    return false;
  }

  std::vector<const v1::SnapshotNode*> Lineage(const v1::SnapshotNode& node) const {
    std::vector<const v1::SnapshotNode*> lineage;
    if (node.parent_id() != 0) lineage = Lineage(graph_.nodes(node.parent_id() - 1));
    lineage.push_back(&node);
    return lineage;
  }

  bool Path(uint32_t from, uint32_t to, bool ordinary_first) const {
    return std::ranges::any_of(graph_.edges(), [&](const v1::Edge& edge) {
      return edge.from_id() == from && !(ordinary_first && HasData(edge)) &&
             (edge.to_id() == to || Path(edge.to_id(), to, false));
    });
  }

  const v1::Snapshot& graph_;
};

TEST(Races, EqualThoseOfABruteForceSearch) {
  std::map<std::string, int> seen;
  CheckProperty(500, [&] {
    const v1::Snapshot graph =
        RandomSketch(*rc::gen::resize(100, rc::gen::arbitrary<uint32_t>())).graph;
    using Race = std::pair<std::string, std::set<std::string>>;
    std::multiset<Race> expected;
    for (int a = 0; a < graph.nodes_size(); ++a) {
      for (int b = 0; b < a; ++b) {
        const std::string code = EveryPair(graph).Code(graph.nodes(a), graph.nodes(b));
        if (!code.empty()) expected.insert({code, {graph.nodes(a).name(), graph.nodes(b).name()}});
        ++seen[code];
      }
    }
    const v1::CheckReport report = RunChecks(graph);
    RC_PRE(report.omitted().empty());
    std::multiset<Race> found;
    for (const v1::Finding& finding : report.findings()) {
      if (finding.code().ends_with("race")) {
        found.insert({finding.code(), {finding.nodes().begin(), finding.nodes().end()}});
      }
    }
    RC_ASSERT(found == expected);
  });
  EXPECT_GT(seen["race"], 300);
  EXPECT_GT(seen["possible-race"], 300);
}

}  // namespace
}  // namespace gpugraph::test
