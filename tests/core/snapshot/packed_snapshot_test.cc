#include "core/snapshot/packed_snapshot.h"

#include <google/protobuf/util/message_differencer.h>

#include "core/snapshot/pages.h"
#include "core/snapshot/summary.h"
#include "tests/core/plan/planning.h"
#include "tests/support/random_graph.h"

namespace gpugraph::test {
namespace {

using ::google::protobuf::util::MessageDifferencer;

v1::Snapshot RandomSnapshot(int seed) {
  std::mt19937_64 random(seed);
  v1::Snapshot snapshot = Planned(RandomGraph(random, RandomGraphOptions::Everything()));
  DeriveCounts(snapshot);
  return snapshot;
}

TEST(PackedSnapshot, UnpacksAndPagesToWhatWasPacked) {
  for (int seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const v1::Snapshot snapshot = RandomSnapshot(seed);
    const PackedSnapshot packed(snapshot.SerializeAsString());
    EXPECT_TRUE(MessageDifferencer::Equals(*packed.Unpack(), snapshot));

    std::string pages;
    for (PageCursor cursor{}; FillPage(packed, seed % 4, cursor, pages);) {
    }
    v1::Snapshot paged;
    ASSERT_TRUE(paged.ParseFromString(pages));
    *paged.mutable_info() = snapshot.info();
    EXPECT_TRUE(MessageDifferencer::Equals(paged, snapshot));
  }
}

TEST(PackedSnapshot, FindsANodeAndNotAUserOfABufferOfItsName) {
  const PackedSnapshot packed(Planned(SpecWith(R"(
    nodes {name: "ramp" kernel {function: "iota" args {buffer {buffer: "x"}}}}
    nodes {name: "x" kernel {function: "iota" args {buffer {buffer: "y"}}}})"))
                                  .SerializeAsString());
  EXPECT_EQ(packed.FindNode("x").value_or(v1::SnapshotNode()).id(), 2);
  EXPECT_FALSE(packed.FindNode("y").has_value());
  EXPECT_FALSE(packed.FindNode("").has_value());
}

TEST(PackedSnapshot, AReplacedNodeReachesLaterReadersOfThatCopyOnly) {
  const PackedSnapshot original(RandomSnapshot(1).SerializeAsString());
  PackedSnapshot changed(original);
  const auto earlier = changed.Unpack();
  v1::SnapshotNode node = changed.Node(0);
  node.set_name("renamed");
  changed.ReplaceNode(0, node);
  EXPECT_EQ(changed.Unpack()->nodes(0).name(), "renamed");
  EXPECT_TRUE(changed.FindNode("renamed").has_value());
  EXPECT_NE(earlier->nodes(0).name(), "renamed");
  EXPECT_FALSE(original.FindNode("renamed").has_value());
}

TEST(Recount, AgreesWithAFreshSummary) {
  for (int seed = 0; seed < 20; ++seed) {
    v1::Snapshot snapshot = RandomSnapshot(seed);
    v1::Summary summary = Summarize(snapshot);
    for (v1::SnapshotNode& node : *snapshot.mutable_nodes()) {
      const v1::SnapshotNode before = node;
      node.set_disabled(!node.disabled());
      Recount(before, node, summary);
    }
    EXPECT_TRUE(MessageDifferencer::Equals(summary, Summarize(snapshot))) << seed;
  }
}

}  // namespace
}  // namespace gpugraph::test
