// What the pictures of small graphs and of models show.
#include "core/formats/picture/style.h"
#include "tests/core/formats/picture/svg.h"
#include "tests/support/paths.h"
#include "tests/support/sketch.h"

namespace gpugraph::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;

v1::Snapshot ExampleGraph(const std::string& name) {
  return PlanText(TextOf(ExamplePath("graphs/" + name + ".yaml")));
}

// The names of the nodes whose card, which is a line of DOT, has this colour.
std::vector<std::string> NodesIn(absl::string_view colour, const v1::Snapshot& graph) {
  const std::string dot = DrawPicture(graph, RunChecks(graph)).dot;
  std::vector<std::string> names;
  for (const v1::SnapshotNode& node : graph.nodes()) {
    for (const absl::string_view line : absl::StrSplit(dot, '\n')) {
      if (absl::StrContains(line, "<b>" + node.name() + "</b>") &&
          absl::StrContains(line, colour)) {
        names.push_back(node.name());
      }
    }
  }
  return names;
}

TEST(Picture, RealDumpsFitOneScreenWhole) {
  for (const auto& file : std::filesystem::directory_iterator(DataPath("dot"))) {
    SCOPED_TRACE(file.path());
    const Svg svg(ImportFile(file.path()));
    EXPECT_LE(svg.width_pixels(), 1920);
    EXPECT_LE(svg.height_pixels(), 1080);
    EXPECT_EQ(svg.picture().collapsed_nodes, 0);
    EXPECT_THAT(svg.source(), Not(HasSubstr("0x0")));
  }
}

TEST(Picture, FoldsAModelUnlessToldNotTo) {
  const v1::Snapshot model = ImportFile(DataPath("dot/llama_decode.dot"));
  EXPECT_THAT(Svg(model).Words(), IsSupersetOf({"43", "×4"}));
  const std::vector<std::string> unfolded = Svg(model, {.fold = false}).Words();
  EXPECT_THAT(unfolded, Not(Contains("×4")));
  EXPECT_THAT(unfolded, Contains(testing::EndsWith("_100")));
}

TEST(Picture, NamesEveryNodeOfEveryKind) {
  const v1::Snapshot graph = ImportFile(DataPath("dot/every_kind.verbose.dot"));
  const std::vector<std::string> words = Svg(graph).Words();
  for (const v1::SnapshotNode& node : graph.nodes()) EXPECT_THAT(words, Contains(node.name()));
}

TEST(Picture, NestsBodies) {
  const v1::Snapshot graph = ExampleGraph("branches");
  const std::string dot = DrawPicture(graph, {}).dot;
  const auto depth = [&](const std::string& name) {
    const std::string before = dot.substr(0, dot.find("<b>" + name + "</b>"));
    return std::ranges::count(before, '{') - std::ranges::count(before, '}');
  };
  EXPECT_EQ(depth("pick"), depth("choose") + 1);
  EXPECT_EQ(depth("third"), depth("pick") + 1);
  EXPECT_EQ(depth("high"), depth("branch") + 1);
  EXPECT_THAT(Svg(graph).Words(), IsSupersetOf({"case 0", "case 2", "then", "else"}));
}

TEST(Picture, MarksBothNodesOfARace) {
  const v1::Snapshot graph = ExampleGraph("race");
  EXPECT_THAT(NodesIn(picture::ColoursOf(v1::SEVERITY_ERROR).fill, graph),
              ElementsAre("double", "total"));
  EXPECT_THAT(Svg(graph).Words(), Contains("error race:"));
}

TEST(Picture, MarksTheLongestChain) {
  Sketch sketch;
  const uint32_t fork = sketch.Add("a");
  const uint32_t quick = sketch.Add("q", {fork});
  sketch.Add("z", {quick, sketch.Chain("bc", {fork})});
  EXPECT_THAT(NodesIn(picture::kCritical, sketch.Finish()), ElementsAre("a1", "b3", "c4", "z5"));
}

TEST(Picture, MovesAFindingInALaterCopyOntoTheFirst) {
  Sketch sketch;
  uint32_t last = sketch.Add("start");
  for (int copy = 0; copy < 10; ++copy) last = sketch.Chain("abc", {last});
  v1::CheckReport report;
  v1::Finding& finding = *report.add_findings();
  finding.set_code("leak");
  finding.set_severity(v1::SEVERITY_WARNING);
  finding.add_nodes("b30");
  const std::vector<std::string> lines =
      absl::StrSplit(DrawPicture(sketch.Finish(), report).dot, '\n');
  EXPECT_THAT(lines, Contains(testing::AllOf(HasSubstr(">b3 "), HasSubstr("leak at b30"))));
}

TEST(Picture, JoinsBuffersToTheirReadersAndWriters) {
  const v1::Snapshot graph = PlanNodes(R"(
  - {name: make, kernel: {function: iota, args: [x]}}
  - {name: use, kernel: {function: add, args: [x, z, y]}}
)");
  EXPECT_THAT(Svg(graph).Words(), Not(Contains("x")));
  const Svg svg(graph, {.buffers = true});
  EXPECT_THAT(svg.Words(), IsSupersetOf({"x", "y", "z"}));
  EXPECT_THAT(svg.Words(), Not(Contains("tmp")));
  EXPECT_THAT(svg.Elements("path"), Contains(HasSubstr(std::string(picture::kWrites))).Times(2));
  EXPECT_THAT(svg.Elements("path"), Contains(HasSubstr(std::string(picture::kReads))).Times(2));
}

TEST(Picture, DrawsEveryExampleWithItsBuffers) {
  for (const auto& file : std::filesystem::directory_iterator(ExamplePath("graphs"))) {
    SCOPED_TRACE(file.path());
    const v1::Snapshot graph = PlanText(TextOf(file.path()));
    const std::vector<std::string> words = Svg(graph, {.buffers = true}).Words();
    for (const v1::SnapshotNode& node : graph.nodes()) EXPECT_THAT(words, Contains(node.name()));
  }
}

TEST(Picture, DrawsAnEmptyGraphAndACycle) {
  EXPECT_THAT(Svg(v1::Snapshot()).Words(), Contains("no nodes"));
  Sketch sketch;
  sketch.Join(sketch.Chain("abc"), 1);
  const Svg svg(sketch.Finish());
  EXPECT_THAT(svg.Words(), IsSupersetOf({"a1", "b2", "c3", "error cycle:"}));
  EXPECT_THAT(svg.Elements("g"), Contains(HasSubstr("class=\"edge\"")).Times(3));
}

}  // namespace
}  // namespace gpugraph::test
