// WHILE's bound, and the timeout that stops loops before it ends a context.
#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {
namespace {

using client::Kernel;
using client::While;
using testing::ElementsAre;
using testing::HasSubstr;

class Loops : public OnDevice {
 protected:
  static client::GraphBuilder Counters() {
    client::GraphBuilder graph("g");
    for (const char* name : {"i", "j", "total", "after"})
      graph.Add(client::BufferOf<int64_t>(name, 1));
    return graph;
  }
  // Counts `counter` up to the limit.
  static client::Nodes CountTo(const std::string& counter, int64_t limit, const char* condition) {
    return {Kernel("step " + counter, "increment", {counter}),
            Kernel("test " + counter, "set_if_less", {counter, limit, client::Cond(condition)})};
  }
  client::Graph Nested(int64_t outer, int64_t inner, uint64_t inner_bound = 0) const {
    client::Nodes pass = CountTo("j", inner, "more");
    pass.push_back(Kernel("tally", "increment", {"total"}));
    client::Nodes body = CountTo("i", outer, "go");
    body.push_back(Kernel("reset", "fill", {0, "j"}));
    body.push_back(Kernel("arm", "set_if_less", {"j", 1, client::Cond("more")}));
    body.push_back(While("inner", "more", pass, inner_bound));
    return context()
        .CreateGraph(Counters()
                         .AddCondition("go", 1)
                         .AddCondition("more")
                         .Add(While("outer", "go", body))
                         .Add(Kernel("last", "add", {"total", "i", "after"})))
        .value();
  }
  int64_t Count(const char* name) const { return Read<int64_t>(name).at(0); }
};
GG_ON_DEVICES(Loops, "cpu", "cuda");

constexpr int64_t kNever = int64_t{1} << 60;

TEST_P(Loops, ABoundHoldsForEachEntryInEveryMode) {
  const client::Graph graph = Nested(3, kNever, 5);
  int64_t total = 0;
  for (const auto mode :
       {v1::LAUNCH_MODE_UNSPECIFIED, v1::LAUNCH_MODE_SERIAL, v1::LAUNCH_MODE_TRAIL}) {
    ASSERT_OK(context().OpenBuffer("i")->Write<int64_t>({0}));
    ASSERT_OK_AND_ASSIGN(const v1::LaunchResult result, graph.Launch({.mode = mode}));
    EXPECT_EQ(Count("total"), total += 15);
    ASSERT_EQ(result.loops_size(), 2);
    EXPECT_EQ(result.loops(0).ShortDebugString(), "node: \"outer\" passes: 3");
    EXPECT_EQ(result.loops(1).ShortDebugString(), "node: \"inner\" passes: 5 reached_bound: true");
  }
  ASSERT_OK(graph.TimeLaunches({.launches = 2}));
  EXPECT_EQ(Count("total"), total + 10);
  EXPECT_EQ(graph.Timeline()->launches_size(), 2);
  EXPECT_FALSE(graph.Times(v1::GROUPING_KERNEL)->empty());
}

TEST_P(Loops, ABoundOutlastsASlowSetterInAnyBranch) {
  const auto slow_branch = [](const char* name, bool sets) {
    return Kernel(name, sets ? "set_if_less" : "increment",
                  sets ? std::vector<client::Arg>{name, kNever, client::Cond("go")}
                       : std::vector<client::Arg>{name})
        .After(absl::StrCat("before ", name));
  };
  const auto loop = [&](bool first_sets) {
    return While(
        "loop", "go",
        {Kernel("before i", "sleep", {first_sets ? 2000 : 1}), slow_branch("i", first_sets),
         Kernel("before j", "sleep", {first_sets ? 1 : 2000}), slow_branch("j", !first_sets)},
        3);
  };
  ASSERT_OK_AND_ASSIGN(const client::Graph graph,
                       context().CreateGraph(Counters().AddCondition("go", 1).Add(loop(true))));
  EXPECT_EQ(graph.Launch({.timeout = absl::Seconds(5)})->loops(0).passes(), 3);
  ASSERT_OK(graph.Edit(client::Edits().SetNode(loop(false))));
  EXPECT_EQ(graph.Launch({.timeout = absl::Seconds(5)})->loops(0).passes(), 3);
  EXPECT_EQ(Count("i") + Count("j"), 6);
}

TEST_P(Loops, ABoundAloneMakesACountedLoopAndCanBeChanged) {
  const client::Graph graph = Build(R"(
      buffers: [{name: n, type: i32, count: 1}]
      conditions: [{name: go, default: 1}]
      nodes:
        - {name: loop, while: {condition: go, max_passes: 4, body: [{name: up, kernel: {function: increment, args: [n]}}]}})");
  EXPECT_THAT(graph.Check()->findings(), testing::IsEmpty());
  ASSERT_OK(graph.Launch({.repeat = 2}));
  EXPECT_THAT(Read<int32_t>("n"), ElementsAre(8));
  ASSERT_OK(graph.Edit(
      client::Edits().SetNode(While("loop", "go", {Kernel("up", "increment", {"n"})}, 10))));
  EXPECT_EQ(graph.Node("loop")->conditional().max_passes(), 10);
  ASSERT_OK(graph.Launch());
  EXPECT_THAT(Read<int32_t>("n"), ElementsAre(18));
}

TEST_P(Loops, GuardsAreInNoSnapshot) {
  const client::Graph graph = Nested(1, 1);
  ASSERT_OK_AND_ASSIGN(const v1::Summary summary, graph.Summary());
  EXPECT_EQ(summary.total_nodes(), 10);
  EXPECT_TRUE(summary.nodes_complete() && summary.edges_complete() && summary.roots_complete());
  EXPECT_EQ(graph.Node("inner")->dependency_count(), 1);
  EXPECT_EQ(graph.Node("inner")->dependent_count(), 0);
}

TEST_P(Loops, ATimeoutStopsTheLoopThatNeverEndsAndTheContextLives) {
  for (const auto& [outer, inner, culprit] :
       {std::tuple(kNever, int64_t{2}, "outer"), {2, kNever, "inner"}}) {
    for (const auto mode : {v1::LAUNCH_MODE_UNSPECIFIED, v1::LAUNCH_MODE_TRAIL}) {
      {
        const client::Graph graph = Nested(outer, inner);
        const absl::Status status =
            graph.Launch({.timeout = absl::Seconds(1), .mode = mode}).status();
        EXPECT_EQ(DetailOf(status, Detail::kReason), kLaunchTimeout);
        EXPECT_EQ(DetailOf(status, Detail::kNode), culprit);
        EXPECT_THAT(std::string(status.message()), HasSubstr("was stopped after"));
        EXPECT_EQ(Count("after"), Count("total") + Count("i"));
        EXPECT_EQ(context().Info()->state(), v1::CONTEXT_STATE_READY);
      }
      DeleteAllIn(context());
    }
  }
}

TEST_P(Loops, AStopCountsThePassesAndIsForgottenByTheNextLaunch) {
  ASSERT_OK_AND_ASSIGN(
      const client::Graph graph,
      context().CreateGraph(
          Counters()
              .AddCondition("go", 1)
              .AddVariable("limit", kNever)
              .Add(While("loop", "go",
                         {Kernel("step", "increment", {"i"}),
                          Kernel("test", "set_if_less",
                                 {"i", client::Var("limit"), client::Cond("go")})}))));
  const absl::Status status = graph.Launch({.timeout = absl::Milliseconds(300)}).status();
  EXPECT_EQ(DetailOf(status, Detail::kPasses), absl::StrCat(Count("i")));
  EXPECT_EQ(DetailOf(graph.Profile({.launches = 1, .timeout = absl::Milliseconds(300)}).status(),
                     Detail::kNode),
            "loop");
  EXPECT_EQ(graph.Launch({.variables = {{"limit", Count("i") + 500}}})->loops(0).passes(), 500);
}

TEST_P(Loops, AKernelThatDoesNotReturnStillEndsTheContext) {
  ASSERT_OK_AND_ASSIGN(const client::Context other,
                       SharedDaemon().CreateContext({.device = device()}));
  ASSERT_OK_AND_ASSIGN(const client::Graph graph,
                       other.CreateGraph(client::GraphBuilder("g").AddCondition("go", 1).Add(
                           While("loop", "go", {Kernel("stuck", "sleep", {20'000'000})}, 1))));
  const absl::Status status =
      graph.Launch({.timeout = absl::Milliseconds(100), .mode = v1::LAUNCH_MODE_TRAIL}).status();
  EXPECT_EQ(DetailOf(status, Detail::kNode), "stuck");
  EXPECT_EQ(other.Info()->state(), v1::CONTEXT_STATE_TIMED_OUT);
}

}  // namespace
}  // namespace gpugraph::test
