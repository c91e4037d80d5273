// However large a graph is, Graphviz is given little to lay out, and the picture says what it
// hides.
#include <random>

#include "tests/core/formats/picture/svg.h"
#include "tests/support/model_dump.h"
#include "tests/support/sketch.h"

namespace gpugraph::test {
namespace {

constexpr uint32_t kLarge = 10'000;

// `after` gives the dependencies of each node but the first, by id. No two kernels are the same.
template <typename After>
v1::Snapshot Shaped(uint32_t nodes, After after) {
  Sketch sketch;
  sketch.Add("start");
  for (uint32_t id = 2; id <= nodes; ++id) sketch.Add(absl::StrCat("k", id, "_"), after(id));
  return sketch.Finish();
}

void ExpectCollapsed(const v1::Snapshot& graph) {
  const Svg svg(graph);
  EXPECT_THAT(svg.Words(), testing::Contains(testing::HasSubstr("Too large to draw whole")));
  EXPECT_LE(svg.width_pixels(), 1920);
  EXPECT_LE(svg.height_pixels(), 1440);
  const auto drawn = std::ranges::count_if(svg.Words(), [](const std::string& words) {
    return testing::Value(words, testing::MatchesRegex("start1|k[0-9]+_[0-9]+"));
  });
  EXPECT_GE(drawn, 5);
  EXPECT_EQ(drawn + svg.picture().collapsed_nodes, graph.nodes_size());
}

TEST(LargePicture, AModelFoldsAndHidesNothing) {
  const Svg svg(ValueOrFail(ReadDotDump(ModelDump(kLarge), "model.dot")));
  EXPECT_EQ(svg.picture().collapsed_nodes, 0);
  EXPECT_THAT(svg.Words(), testing::Contains(testing::HasSubstr("250")));
}

TEST(LargePicture, AChainWithoutRepeats) {
  ExpectCollapsed(Shaped(kLarge, [](uint32_t id) { return std::vector{id - 1}; }));
}

TEST(LargePicture, AWideFan) {
  ExpectCollapsed(Shaped(kLarge, [](uint32_t) { return std::vector{1U}; }));
}

TEST(LargePicture, ARandomGraph) {
  std::mt19937 random(1);
  ExpectCollapsed(Shaped(kLarge, [&](uint32_t id) {
    std::vector<uint32_t> after(3);
    for (uint32_t& from : after) from = 1 + random() % (id - 1);
    std::ranges::sort(after);
    after.erase(std::unique(after.begin(), after.end()), after.end());
    return after;
  }));
}

TEST(LargePicture, KeepsANodeWithAFindingInSight) {
  v1::CheckReport report;
  v1::Finding& finding = *report.add_findings();
  finding.set_code("leak");
  finding.set_severity(v1::SEVERITY_WARNING);
  finding.add_nodes("k5000_5000");
  const v1::Snapshot chain = Shaped(kLarge, [](uint32_t id) { return std::vector{id - 1}; });
  EXPECT_THAT(DrawPicture(chain, report).dot, testing::HasSubstr("k5000_5000"));
  EXPECT_THAT(DrawPicture(chain, {}).dot, testing::Not(testing::HasSubstr("k5000_5000")));
}

}  // namespace
}  // namespace gpugraph::test
