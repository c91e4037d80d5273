// The advice of false-dependency is safe to follow, in whole or in part.
#include <random>
#include <regex>
#include <set>

#include "absl/strings/match.h"
#include "tests/core/analysis/checks/found.h"

namespace gpugraph::test {
namespace {

TEST(FalseDependency, SaysWhichOrderMustStay) {
  const v1::Snapshot graph = PlanExplicit(R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: b, kernel: {function: iota, args: [y]}, after: [a]}
- {name: c, kernel: {function: increment, args: [x]}, after: [b]})");
  EXPECT_EQ(Found(graph), Lines{"note false-dependency a b c"});
  EXPECT_THAT(FirstMessage(graph), testing::HasSubstr("`c` must still wait for `a`, though."));
}

TEST(FalseDependency, DoesNotTrustAProgrammaticEdgeToKeepAnOrder) {
  const v1::Snapshot graph = PlanExplicit(R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: b, kernel: {function: iota, args: [y]}, after: [a]}
- {name: c, kernel: {function: add, args: [x, x, z]}, after: [{node: a, port: programmatic}]}
- {name: d, kernel: {function: add, args: [x, y, z]}, after: [b, c]})");
  EXPECT_THAT(RunChecks(graph).DebugString(), testing::HasSubstr("put each order that matters"));
  EXPECT_THAT(RunChecks(graph).DebugString(), testing::Not(testing::HasSubstr("Remove the edge")));
}

v1::Snapshot UnrelatedChain(uint32_t nodes, v1::Origin origin) {
  v1::Snapshot graph;
  graph.mutable_info()->set_origin(origin);
  for (uint32_t i = 0; i < nodes; ++i) {
    Touch(AddKernel(graph, std::vector<uint32_t>(i == 0 ? 0 : 1, i)), v1::ACCESS_MODE_READ_WRITE,
          i % 2, 1);
  }
  return graph;
}

TEST(FalseDependency, IsOneLineForACapturedGraph) {
  const v1::Snapshot graph = UnrelatedChain(756, v1::ORIGIN_RECORDED);
  EXPECT_EQ(Found(graph), Lines{"note false-dependency"});
  EXPECT_THAT(FirstMessage(graph), testing::StartsWith("755 of 755 edges join"));
}

TEST(FalseDependency, DoesNotListManyOrders) {
  for (const uint32_t nodes : {20, 5000}) {
    const v1::Snapshot graph = UnrelatedChain(nodes, v1::ORIGIN_PLANNED);
    EXPECT_EQ(Found(graph).size(), 1);
    EXPECT_THAT(FirstMessage(graph), testing::HasSubstr("put each order that matters"));
  }
}

using IdPairs = std::set<std::pair<uint32_t, uint32_t>>;

IdPairs PairsIn(const std::string& message, const std::string& verb) {
  IdPairs pairs;
  const std::regex pattern("`n([0-9]+)` " + verb + " `n([0-9]+)`");
  for (std::sregex_iterator at(message.begin(), message.end(), pattern), end; at != end; ++at) {
    pairs.emplace(std::stoi((*at)[2]), std::stoi((*at)[1]));
  }
  return pairs;
}

TEST(FalseDependency, FollowingAnyOfTheNotesMakesNoRace) {
  size_t removed = 0;
  size_t added = 0;
  for (uint32_t seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    v1::Snapshot graph;
    graph.mutable_info()->set_origin(v1::ORIGIN_PLANNED);
    for (uint32_t id = 1; id <= 7; ++id) {
      std::vector<uint32_t> after(id == 1 ? 0 : 1, id - 1);
      if (id > 2 && random() % 3 == 0) after.push_back(1 + random() % (id - 2));
      const auto mode = random() % 2 == 0 ? v1::ACCESS_MODE_READ : v1::ACCESS_MODE_READ_WRITE;
      Touch(AddKernel(graph, after), mode, random() % 4, 1);
    }
    IdPairs edges;
    for (const v1::Edge& edge : graph.edges()) edges.emplace(edge.from_id(), edge.to_id());
    for (const v1::CheckReport report = RunChecks(graph);
         const v1::Finding& note : report.findings()) {
      if (random() % 4 == 0 || absl::StrContains(note.message(), "each order that matters"))
        continue;
      // Redundant edges come first, so one that must stay is put back.
      for (const auto& edge : PairsIn(note.message(), "(?:already )?waits for"))
        removed += edges.erase(edge);
      for (const auto& edge : PairsIn(note.message(), "must still wait for"))
        added += edges.insert(edge).second;
    }
    graph.clear_edges();
    for (const auto& [from, to] : edges) {
      v1::Edge& edge = *graph.add_edges();
      edge.set_from_id(from);
      edge.set_to_id(to);
    }
    ASSERT_EQ(Found(graph, v1::SEVERITY_WARNING), Lines{}) << "seed " << seed;
  }
  EXPECT_GT(removed, 500);
  EXPECT_GT(added, 200);
}

}  // namespace
}  // namespace gpugraph::test
