// The figures of a summary, on a graph small enough to count by hand.

#include "core/snapshot/summary.h"

#include "core/plan/offline_plan.h"
#include "tests/support/sketch.h"
#include "tests/support/status.h"
#include "tests/support/text_proto.h"

namespace gpugraph::test {
namespace {

using ::testing::Pair;

TEST(Summary, CountsBodiesAndBytes) {
  ASSERT_OK_AND_ASSIGN(const v1::Snapshot snapshot, PlanOffline(Parse<v1::GraphSpec>(R"(
    edge_mode: EDGE_MODE_EXPLICIT
    buffers {name: "x" type: DATA_TYPE_U8 count: 256}
    buffers {name: "y" type: DATA_TYPE_U8 count: 256}
    conditions {name: "go"}
    nodes {name: "a" kernel {function: "fault"}}
    nodes {name: "b" kernel {function: "fault"}
           dependencies {node: "a" type: EDGE_TYPE_PROGRAMMATIC}}
    nodes {name: "off" memset {range {buffer: "x"}} disabled: true}
    nodes {name: "pick" after: "b" conditional {type: CONDITIONAL_TYPE_IF condition: "go"
      bodies {nodes {name: "c" empty {}} nodes {name: "d" empty {}} nodes {name: "e" empty {}}}
      bodies {
        nodes {name: "rows" memset {range {buffer: "x"} element_size: 2 width: 3 height: 5
                                    pitch: 16}}
        nodes {name: "block" after: "rows" memcpy {
          source {range {buffer: "x"} pitch: 16} destination {range {buffer: "y"}}
          extent {width_bytes: 4 height: 3 depth: 2}}}}}})")));
  const v1::Summary summary = Summarize(snapshot);
  EXPECT_EQ(summary.total_nodes(), 9);
  EXPECT_EQ(summary.total_edges(), 3);
  EXPECT_EQ(summary.total_roots(), 2);
  EXPECT_EQ(summary.total_edges_with_data(), 1);
  EXPECT_TRUE(summary.nodes_complete() && summary.edges_complete() && summary.roots_complete());
  EXPECT_THAT(summary.nodes_by_kind(),
              testing::UnorderedElementsAre(Pair("kernel", 2), Pair("memset", 2), Pair("memcpy", 1),
                                            Pair("empty", 3), Pair("conditional", 1)));
  EXPECT_EQ(summary.depth(), 5);  // a, b, pick, rows, block
  EXPECT_EQ(summary.width(), 3);  // c, d, e
  EXPECT_EQ(summary.bytes_copied(), 4 * 3 * 2);
  EXPECT_EQ(summary.bytes_set(), 2 * 3 * 5);
}

TEST(Summary, SaysWhichListsAreIncomplete) {
  Sketch sketch;
  sketch.Chain("abc");
  v1::Snapshot snapshot = sketch.Finish();
  snapshot.mutable_nodes()->RemoveLast();
  const v1::Summary summary = Summarize(snapshot);
  EXPECT_EQ(summary.info().reported().nodes(), 3);
  EXPECT_EQ(summary.total_nodes(), 2);
  EXPECT_FALSE(summary.nodes_complete());
  EXPECT_TRUE(summary.edges_complete());
  EXPECT_EQ(summary.depth(), 2);
}

TEST(Summary, CountsWhatIsGuessedOrUnknown) {
  Sketch sketch;
  sketch.Chain("abcd");
  sketch.node(1).set_access_source(v1::ACCESS_SOURCE_DECLARED);
  sketch.node(2).set_access_source(v1::ACCESS_SOURCE_GUESSED);
  const v1::Summary summary = Summarize(sketch.Finish());
  EXPECT_EQ(summary.nodes_with_guessed_accesses(), 1);
  EXPECT_EQ(summary.nodes_with_unknown_accesses(), 2);
}

TEST(Summary, MeasuresWhatComesBeforeACycle) {
  Sketch sketch;
  sketch.Join(sketch.Chain("abcd"), 3);
  EXPECT_EQ(Summarize(sketch.Finish()).depth(), 2);
  EXPECT_EQ(Summarize(v1::Snapshot()).depth(), 0);
}

}  // namespace
}  // namespace gpugraph::test
