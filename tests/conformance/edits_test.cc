#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {
namespace {

using client::Kernel;
using testing::ElementsAre;
using testing::HasSubstr;
using enum absl::StatusCode;

constexpr char kScaled[] = R"(
buffers:
  - {name: x, type: f32, count: 2}
  - {name: y, type: f32, count: 2}
  - {name: spare, type: f32, count: 2}
variables: [{name: a, value: 2}]
conditions: [{name: c, default: 1}]
nodes:
  - {name: set, kernel: {function: fill, args: [a, x]}}
  - {name: keep, memcpy: {from: x, to: y}}
  - {name: maybe, if: {condition: c, then: [{name: grow, kernel: {function: scale, args: [a, y]}}]}})";

class Edits : public OnDevice {
 protected:
  client::Graph Instantiated() const {
    client::Graph graph = Build(kScaled);
    EXPECT_OK(graph.Upload());
    return graph;
  }

  std::vector<float> LaunchAndRead(const client::Graph& graph, const std::string& buffer) const {
    EXPECT_OK(graph.Launch());
    return Read(buffer);
  }
};
GG_ON_DEVICES(Edits, "cpu", "cuda");

TEST_P(Edits, AVariableUpdatesExactlyItsNodesAndTheSnapshot) {
  const client::Graph graph = Instantiated();
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(4, 4));
  ASSERT_OK_AND_ASSIGN(const v1::Update update, graph.SetVariable("a", 3));
  EXPECT_EQ(update.method(), v1::UPDATE_METHOD_IN_PLACE);
  EXPECT_THAT(update.nodes(), testing::UnorderedElementsAre("set", "grow"));

  // Without waiting for a revision.
  ASSERT_OK_AND_ASSIGN(const v1::Snapshot snapshot, SharedDaemon().Snapshot(graph.name()));
  EXPECT_FALSE(snapshot.info().stale());
  EXPECT_EQ(NodeNamed(snapshot, "grow").kernel().args(0).scalar().real(), 3);
  EXPECT_EQ(snapshot.variables(0).value().integer(), 3);
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(9, 9));
}

TEST_P(Edits, ALaunchSetsVariablesFromThenOn) {
  const client::Graph graph = Instantiated();
  ASSERT_OK_AND_ASSIGN(const v1::LaunchResult result, graph.Launch({.variables = {{"a", 5}}}));
  EXPECT_EQ(result.revision(), 2);
  EXPECT_EQ(result.update().node_count(), 2);
  const auto refused = graph.Launch({.variables = {{"a", 6}, {"aa", 1}}});
  EXPECT_THAT(refused, BlamesField("launch.variables[1].name"));
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(25, 25));
}

TEST_P(Edits, ABindingUpdatesItsNodesInPlace) {
  const client::Graph graph = Instantiated();
  ASSERT_OK_AND_ASSIGN(const v1::Update update, graph.Bind("y", "spare"));
  EXPECT_EQ(update.method(), v1::UPDATE_METHOD_IN_PLACE) << update.reason();
  EXPECT_THAT(update.nodes(), ElementsAre("keep", "grow"));
  EXPECT_THAT(LaunchAndRead(graph, "spare"), ElementsAre(4, 4));
  EXPECT_THAT(Read("y"), ElementsAre(0, 0));
  EXPECT_EQ(graph.Node("grow")->kernel().args(1).memory().buffer(), "spare");
}

TEST_P(Edits, NewParametersGoInPlaceAndANewShapeSaysWhyNot) {
  const client::Graph graph = Instantiated();
  ASSERT_OK_AND_ASSIGN(v1::Update update,
                       graph.Edit(client::Edits().SetNode(Kernel("grow", "increment", {"y"}))));
  EXPECT_EQ(update.method(), v1::UPDATE_METHOD_IN_PLACE) << update.reason();
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(3, 3));

  ASSERT_OK_AND_ASSIGN(update, graph.Edit(client::Edits().SetNode(client::Memset("set", "x", 0))));
  EXPECT_EQ(update.method(), v1::UPDATE_METHOD_REINSTANTIATED);
  EXPECT_THAT(update.reason(), HasSubstr("`set` has another kind"));
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(1, 1));
}

TEST_P(Edits, NodesAndEdgesComeAndGoAndIdsStay) {
  const client::Graph graph = Instantiated();
  const uint32_t id = graph.Node("grow")->id();
  ASSERT_OK(graph.AddNode(Kernel("more", "increment", {"y"})));
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(5, 5));
  ASSERT_OK(graph.Edit(
      client::Edits().RemoveNode("keep").AddNode(client::Empty("end")).AddEdge("set", "end")));
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(11, 11));
  EXPECT_EQ(graph.Node("end")->dependency_count(), 1);
  ASSERT_OK(graph.Edit(client::Edits().RemoveEdge("set", "end")));
  EXPECT_EQ(graph.Node("end")->dependency_count(), 0);
  EXPECT_EQ(graph.Node("grow")->id(), id);
}

TEST_P(Edits, ADisabledNodeIsSkippedEvenAfterARebuild) {
  const client::Graph graph = Instantiated();
  EXPECT_EQ(graph.Summary()->bytes_copied(), 8);
  EXPECT_EQ(graph.SetEnabled("keep", false)->method(), v1::UPDATE_METHOD_IN_PLACE);
  EXPECT_EQ(graph.Summary()->bytes_copied(), 0);
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(0, 0));
  ASSERT_OK(graph.AddNode(client::Empty("end")));
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(0, 0));
  ASSERT_OK(graph.SetEnabled("keep", true));
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(4, 4));
}

// With cuGraphNodeSetEnabled, such launches fault or lose work: docs/driver-faults.md.
TEST_P(Edits, ADisabledMemsetLeavesTheNodesAfterItAlone) {
  const client::Graph graph = Build(R"(
buffers: [{name: x, type: i32, count: 11}]
nodes:
  - {name: clear, memset: {buffer: x, value: 0, element_size: 4}, enabled: false}
  - {name: count, kernel: {function: increment, args: [x]}})");
  for (int round = 0; round < 50; ++round) ASSERT_OK(graph.Launch({.repeat = 20}));
  EXPECT_THAT(Read<int32_t>("x"), testing::Each(1000));

  ASSERT_OK_AND_ASSIGN(const v1::Update update, graph.SetEnabled("clear", true));
  EXPECT_EQ(update.method(), v1::UPDATE_METHOD_IN_PLACE);
  EXPECT_THAT(update.nodes(), ElementsAre("clear"));
  ASSERT_OK(graph.Launch({.repeat = 20}));
  EXPECT_THAT(Read<int32_t>("x"), testing::Each(1));
  EXPECT_EQ(graph.SetEnabled("clear", false)->method(), v1::UPDATE_METHOD_IN_PLACE);
  ASSERT_OK(graph.Launch({.repeat = 20}));
  EXPECT_THAT(Read<int32_t>("x"), testing::Each(21));
}

TEST_P(Edits, SoDoesADisabledMemsetOfSeveralRows) {
  const client::Graph graph = Build(R"(
buffers: [{name: x, type: i32, count: 12}]
nodes:
  - name: clear
    memset: {buffer: x, value: 0, element_size: 4, width: 4, height: 3, pitch: 16}
    enabled: false
  - {name: count, kernel: {function: increment, args: [x]}})");
  for (int round = 0; round < 50; ++round) ASSERT_OK(graph.Launch({.repeat = 20}));
  EXPECT_THAT(Read<int32_t>("x"), testing::Each(1000));
  EXPECT_THAT(graph.SetEnabled("clear", true)->reason(), HasSubstr("enabled state"));
  ASSERT_OK(graph.Launch());
  EXPECT_THAT(Read<int32_t>("x"), testing::Each(1));
}

TEST_P(Edits, EveryKindOfMemsetTurnsOnAndOffAndKeepsItsParameters) {
  const client::Graph graph = Build(R"(
buffers:
  - {name: pinned, type: u8, count: 4, memory: host}
  - {name: grid, type: u8, count: 4}
  - {name: tmp, type: u8, count: 4, memory: graph}
  - {name: kept, type: u8, count: 4}
nodes:
  - {name: take, alloc: {buffer: tmp}}
  - {name: reset_pinned, kernel: {function: fill, args: [1, pinned]}}
  - {name: reset_grid, kernel: {function: fill, args: [1, grid]}}
  - {name: reset_tmp, kernel: {function: fill, args: [1, tmp]}}
  - {name: host, memset: {buffer: "pinned[0:2]", value: 7}}
  - {name: rows, memset: {buffer: "grid[0:3]", value: 7, width: 1, height: 2, pitch: 2}}
  - {name: lent, memset: {buffer: "tmp[2:4]", value: 7}}
  - {name: keep, memcpy: {from: tmp, to: kept}}
  - {name: give, free: {buffer: tmp}})");
  for (const bool enabled : {true, false, true}) {
    SCOPED_TRACE(enabled);
    for (const char* name : {"host", "rows", "lent"}) {
      const std::string before = graph.Node(name)->memset().DebugString();
      ASSERT_OK(graph.SetEnabled(name, enabled));
      EXPECT_EQ(graph.Node(name)->disabled(), !enabled);
      EXPECT_EQ(graph.Node(name)->memset().DebugString(), before);
    }
    ASSERT_OK(graph.Launch({.repeat = 20}));
    const int set = enabled ? 7 : 1;
    EXPECT_THAT(Read<uint8_t>("pinned"), ElementsAre(set, set, 1, 1));
    EXPECT_THAT(Read<uint8_t>("grid"), ElementsAre(set, 1, set, 1));
    EXPECT_THAT(Read<uint8_t>("kept"), ElementsAre(1, 1, set, set));
  }
}

TEST_P(Edits, ABatchAppliesWholeOrNotAtAll) {
  const client::Graph graph = Instantiated();
  EXPECT_THAT(graph.Edit(client::Edits().SetVariable("a", 9).RemoveNode("keep").AddNode(
                  Kernel("wide", "iota", {"x"}).Block(2048))),
              FailsWith(kInvalidArgument, "`wide`"));
  const auto late = graph.Edit(client::Edits().ExpectRevision(7).SetVariable("a", 9));
  EXPECT_THAT(late, FailsWith(kAborted, "revision 1, not 7"));
  EXPECT_EQ(DetailOf(late.status(), Detail::kReason), kRevisionMismatch);
  EXPECT_EQ(graph.Info()->revision(), 1);
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(4, 4));
}

TEST_P(Edits, ACloneGoesItsOwnWay) {
  const client::Graph graph = Instantiated();
  ASSERT_OK_AND_ASSIGN(const client::Graph clone, graph.Clone("twin"));
  EXPECT_EQ(graph.Diff(clone)->changes_size(), 0);
  ASSERT_OK(clone.SetVariable("a", 3));
  EXPECT_THAT(LaunchAndRead(clone, "y"), ElementsAre(9, 9));
  EXPECT_THAT(LaunchAndRead(graph, "y"), ElementsAre(4, 4));
  EXPECT_EQ(graph.Diff(clone)->changes_size(), 2);
  EXPECT_THAT(graph.Clone("twin"), FailsWith(kAlreadyExists, "`twin`"));
}

TEST_P(Edits, AConditionalIsBuiltStepByStepAndMistakesAreRefusedByName) {
  const client::Graph graph = Instantiated();
  ASSERT_OK(graph.AddCondition("d"));
  ASSERT_OK_AND_ASSIGN(const v1::Update waiting,
                       graph.AddNode(Kernel("ask", "set_if_less", {"y", 0, client::Cond("d")})));
  EXPECT_EQ(waiting.method(), v1::UPDATE_METHOD_NOT_INSTANTIATED);
  EXPECT_THAT(graph.Launch().status().message(), HasSubstr("`d`"));

  ASSERT_OK_AND_ASSIGN(const auto fork, graph.AddConditional(client::IfElse("fork", "d")));
  ASSERT_OK(fork.AddNode(1, Kernel("one", "fill", {1, "spare"})));
  ASSERT_OK(fork.AddNode(1, client::Empty("two").After("one")));
  EXPECT_THAT(fork.AddNode(2, client::Empty("n")), FailsWith(kInvalidArgument, "`fork`"));
  EXPECT_THAT(fork.AddNode(0, client::Empty("n").After("one")),
              FailsWith(kInvalidArgument, "`one`, which is in another body"));
  EXPECT_THAT(fork.AddNode(0, client::Host("tick")), FailsWith(kInvalidArgument, "`tick`"));
  EXPECT_EQ(fork.Counts(0)->nodes(), 0);
  EXPECT_EQ(fork.Counts(1)->ShortDebugString(), "nodes: 2 edges: 1 roots: 1");
  EXPECT_THAT(LaunchAndRead(graph, "spare"), ElementsAre(1, 1));
}

}  // namespace
}  // namespace gpugraph::test
