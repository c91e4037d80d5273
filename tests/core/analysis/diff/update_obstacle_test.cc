#include "core/analysis/diff/update_obstacle.h"

#include "tests/core/analysis/graphs.h"

namespace gpugraph::test {
namespace {

std::string ObstacleBetween(const std::string& before, const std::string& after) {
  return UpdateObstacle(PlanExplicit(before), PlanExplicit(after)).value_or("none");
}

std::string ObstacleInOneNode(const std::string& before, const std::string& after) {
  return ObstacleBetween("- {name: old, " + before + "}", "- {name: new, " + after + "}");
}

using ::testing::HasSubstr;

TEST(UpdateObstacle, AllowsAnotherKernelButNotAnotherKind) {
  const std::string ramp = "kernel: {function: iota, args: [x]}";
  EXPECT_EQ(ObstacleInOneNode(ramp, "kernel: {function: fill, args: [1, y], block: [32]}"), "none");
  EXPECT_EQ(ObstacleInOneNode(ramp, "empty: {}"),
            "`new` is of kind empty, in the place of kernel `old`.");
  EXPECT_THAT(ObstacleInOneNode(ramp, "kernel: {function: iota, args: [x], cooperative: true}"),
              HasSubstr("cooperative"));
}

TEST(UpdateObstacle, KeepsTheKindsOfMemoryOfACopy) {
  const std::string copy = "memcpy: {from: x, to: y}";
  EXPECT_EQ(ObstacleInOneNode(copy, R"(memcpy: {from: "z[0:2]", to: "x[0:2]"})"), "none");
  EXPECT_THAT(ObstacleInOneNode(copy, "memcpy: {from: x, to: host}"), HasSubstr("kinds of memory"));
}

TEST(UpdateObstacle, KeepsAllOfA2DCopy) {
  const std::string rows = "memcpy: {from: x, to: y, extent: [4, 2]}";
  EXPECT_EQ(ObstacleInOneNode(rows, rows), "none");
  for (const char* other : {"memcpy: {from: x, to: y, extent: [8, 2]}", "memcpy: {from: x, to: y}",
                            "memcpy: {from: z, to: y, extent: [4, 2]}"}) {
    EXPECT_THAT(ObstacleInOneNode(rows, other), HasSubstr("2D or 3D copy"));
  }
}

TEST(UpdateObstacle, KeepsTheShapeOfA2DMemset) {
  const std::string rows = "memset: {buffer: x, value: 1, width: 4, height: 2, pitch: 8}";
  EXPECT_EQ(ObstacleInOneNode(rows, "memset: {buffer: y, value: 2, width: 4, height: 2, pitch: 8}"),
            "none");
  EXPECT_THAT(
      ObstacleInOneNode(rows, "memset: {buffer: x, value: 1, width: 4, height: 3, pitch: 8}"),
      HasSubstr("2D memset"));
}

TEST(UpdateObstacle, LooksIntoBodies) {
  EXPECT_EQ(ObstacleInOneNode("child: {nodes: []}", "child: {nodes: [{name: a, empty: {}}]}"),
            "A body of `new` has 1 node instead of 0.");
}

TEST(UpdateObstacle, PairsNodesByOrderAndNotByName) {
  const std::string a = "- {name: a, empty: {}}\n";
  const std::string b = "- {name: b, host: {}}\n";
  EXPECT_THAT(ObstacleBetween(a + b, b + a), HasSubstr("is of kind host"));
  const std::string join = "- {name: c, empty: {}, after: [a, b]}\n";
  EXPECT_EQ(ObstacleBetween(a + b + join, a + b + join), "none");
  EXPECT_EQ(ObstacleBetween(a + b + join, a + b + "- {name: c, empty: {}, after: [a]}"),
            "The graph ends in 2 nodes instead of 1.");
}

TEST(UpdateObstacle, NeedsTheEdgesInTheSameOrder) {
  const auto diamond = [](const std::vector<uint32_t>& join_after) {
    v1::Snapshot graph;
    AddKernel(graph);
    AddKernel(graph, {1});
    AddKernel(graph, join_after);
    return graph;
  };
  EXPECT_EQ(UpdateObstacle(diamond({1, 2}), diamond({1, 2})), std::nullopt);
  EXPECT_THAT(UpdateObstacle(diamond({1, 2}), diamond({2, 1})).value_or("none"),
              HasSubstr("`n2` depends on 1 node instead of 0"));
}

}  // namespace
}  // namespace gpugraph::test
