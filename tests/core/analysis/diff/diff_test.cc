#include "core/analysis/diff/diff.h"

#include <numeric>
#include <random>

#include "absl/strings/str_replace.h"
#include "core/analysis/diff/alignment.h"
#include "tests/core/analysis/graphs.h"
#include "tests/support/paths.h"
#include "tests/support/property.h"

namespace gpugraph::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

std::vector<std::string> Changes(const v1::Snapshot& before, const v1::Snapshot& after) {
  const v1::Diff diff = DiffSnapshots(before, after);
  std::vector<std::string> messages;
  for (const v1::Change& change : diff.changes()) messages.push_back(change.message());
  return messages;
}

constexpr char kPipeline[] = R"(
- {name: ramp, kernel: {function: iota, args: [x]}}
- {name: grow, kernel: {function: scale, args: [2, x]}}
- {name: fetch, memcpy: {from: x, to: host}}
)";

std::vector<std::string> ChangesAfter(const std::string& old_text, const std::string& new_text) {
  return Changes(PlanNodes(kPipeline),
                 PlanNodes(absl::StrReplaceAll(kPipeline, {{old_text, new_text}})));
}

TEST(Diff, NamesEachValueThatChanged) {
  EXPECT_THAT(ChangesAfter("[2, x]", R"([3, "x[0:4]"], block: [64], priority: -1)"),
              ElementsAre("Changed kernel `grow` (scale): block 256 -> 64, priority none -> -1, "
                          "args[0] 2 -> 3, args[1] x[0:8] -> x[0:4]."));
  EXPECT_THAT(
      ChangesAfter("x, to: host", R"("x[4:8]", to: "y[0:4]")"),
      ElementsAre("Changed memcpy `fetch`: from x -> x + 16 B, to host -> y, extent 32 B -> "
                  "16 B, direction device to host -> device to device."));
  EXPECT_THAT(ChangesAfter("kernel: {function: iota, args: [x]}", "memset: {buffer: x, value: 0}"),
              ElementsAre("Changed memset `ramp`: kind kernel -> memset."));
}

TEST(Diff, CountsASplicedNodeOnce) {
  const std::string more = "- {name: bump, kernel: {function: increment, args: [x]}}\n";
  EXPECT_THAT(ChangesAfter("- {name: fetch", more + "- {name: fetch"),
              ElementsAre("Added kernel `bump` (increment), after `grow`, before `fetch`."));
  EXPECT_THAT(ChangesAfter("- {name: grow", "# "),
              ElementsAre("Removed kernel `grow` (scale), after `ramp`, before `fetch`."));
}

TEST(Diff, ReportsAnOrderThatANewNodeDoesNotKeep) {
  EXPECT_THAT(
      Changes(PlanExplicit("  [{name: a, empty: {}}, {name: b, empty: {}, after: [a]}]"),
              PlanExplicit("  [{name: a, empty: {}}, {name: b, empty: {}},"
                           " {name: c, empty: {}, after: [a, b]}]")),
      ElementsAre("Added empty `c`, after `a` and 1 other.", "Removed the edge from `a` to `b`."));
}

TEST(Diff, SeesThroughARename) { EXPECT_THAT(ChangesAfter("grow", "double"), IsEmpty()); }

TEST(Diff, SeesAChangedEdge) {
  EXPECT_THAT(ChangesAfter("[2, x]}", "[2, x]}, after: [{node: ramp, port: programmatic}]"),
              ElementsAre(HasSubstr("from `ramp` to `grow`: from_port none -> programmatic")));
}

TEST(Diff, FollowsNodesIntoBodies) {
  const v1::Snapshot flat = PlanNodes("  [{name: a, empty: {}}]");
  EXPECT_THAT(Changes(flat, PlanNodes("  [{name: box, child: {nodes: [{name: a, empty: {}}]}}]")),
              ElementsAre("Added child `box`, which holds 1 node.",
                          "Changed empty `a`: parent the top level -> `box`."));
  EXPECT_THAT(Changes(PlanNodes("  [{name: a, empty: {}},"
                                " {name: box, child: {nodes: [{name: b, host: {}}]}}]"),
                      flat),
              ElementsAre("Removed child `box`, which holds 1 node."));
}

TEST(Diff, FindsTheOneEdgeOfALateJoin) {
  const v1::Diff diff = DiffSnapshots(ImportFile(DataPath("dot/two_streams.dot")),
                                      ImportFile(DataPath("dot/late_join.dot")));
  ASSERT_THAT(diff.changes(), SizeIs(1));
  EXPECT_EQ(diff.changes(0).kind(), v1::CHANGE_KIND_EDGE_REMOVED);
  EXPECT_FALSE(diff.can_update());
  EXPECT_THAT(DiffText(diff), HasSubstr("\n1 change.\ncuGraphExecUpdate would refuse"));
}

TEST(Diff, SeesOnlyChangedNodesInALargerBatch) {
  const v1::Diff diff = DiffSnapshots(ImportFile(DataPath("dot/llama_decode.dot")),
                                      ImportFile(DataPath("dot/llama_decode_batch8.dot")));
  EXPECT_THAT(diff.changes(), testing::Not(IsEmpty()));
  for (const v1::Change& change : diff.changes()) {
    EXPECT_EQ(change.kind(), v1::CHANGE_KIND_NODE_CHANGED) << change.message();
  }
}

TEST(Diff, IgnoresTheAddressesOfADump) {
  const std::string text = TextOf(DataPath("dot/every_kind.verbose.dot"));
  const std::string moved = absl::StrReplaceAll(
      text, {{"0x00007F9C2DE00000 | 0 | 7", "0x0000100000000000 | 0 | 7"}, {"graph_2", "graph_7"}});
  ASSERT_NE(text, moved);
  EXPECT_THAT(Changes(ValueOrFail(ReadDotDump(text, "a")), ValueOrFail(ReadDotDump(moved, "b"))),
              IsEmpty());
}

// A dump-like graph as a list of kernels, each with its dependencies by id.
struct Draft {
  struct Node {
    std::string function;
    std::vector<uint32_t> after;
  };

  static Draft Random(std::mt19937& random) {
    Draft draft;
    const uint32_t functions = 1 + random() % 6;
    for (uint32_t count = 2 + random() % 30, id = 1; id <= count; ++id) {
      Node node{absl::StrCat("f", random() % functions)};
      for (uint32_t back = 1; back < std::min(id, 5U); ++back) {
        if (random() % (2 * back) == 0) node.after.push_back(id - back);
      }
      draft.nodes.push_back(node);
    }
    return draft;
  }

  // `order` has the ids in the order in which to declare them.
  v1::Snapshot Build(const std::vector<uint32_t>& order) const {
    std::vector<uint32_t> new_id(nodes.size() + 1);
    for (size_t i = 0; i < order.size(); ++i) new_id[order[i]] = i + 1;
    v1::Snapshot graph;
    graph.mutable_info()->set_origin(v1::ORIGIN_IMPORTED);
    for (const uint32_t id : order) {
      std::vector<uint32_t> after = nodes[id - 1].after;
      for (uint32_t& from : after) from = new_id[from];
      AddKernel(graph, after, nodes[id - 1].function);
    }
    return graph;
  }

  std::vector<uint32_t> Ids() const {
    std::vector<uint32_t> ids(nodes.size());
    std::iota(ids.begin(), ids.end(), 1);
    return ids;
  }

  std::vector<Node> nodes;
};

std::mt19937 AnyRandom() {
  return std::mt19937(*rc::gen::resize(100, rc::gen::arbitrary<uint32_t>()));
}

TEST(Diff, IgnoresTheOrderOfDeclaration) {
  CheckProperty(300, [] {
    std::mt19937 random = AnyRandom();
    const Draft draft = Draft::Random(random);
    std::vector<uint32_t> shuffled = draft.Ids();
    std::ranges::shuffle(shuffled, random);
    RC_ASSERT(Changes(draft.Build(draft.Ids()), draft.Build(shuffled)).empty());
  });
}

TEST(Diff, CountsOneInsertedNodeAsOneChangeWithoutNames) {
  CheckProperty(500, [] {
    std::mt19937 random = AnyRandom();
    Draft draft = Draft::Random(random);
    std::vector<uint32_t> order = draft.Ids();
    const v1::Snapshot before = draft.Build(order);
    const uint32_t place = random() % order.size();
    draft.nodes.push_back({"f0", draft.nodes[place].after});
    draft.nodes[place].after = {static_cast<uint32_t>(draft.nodes.size())};
    order.insert(order.begin() + place, draft.nodes.size());
    const v1::Snapshot after = draft.Build(order);
    RC_ASSERT(Changes(before, after).size() == 1U);
    RC_ASSERT(Changes(after, before).size() == 1U);
  });
}

TEST(Diff, KeepsItsPlaceInALongRepetitiveChain) {
  v1::Snapshot before;
  v1::Snapshot after;
  const auto append = [](v1::Snapshot& graph, const std::string& function) {
    const uint32_t last = graph.nodes_size();
    AddKernel(graph, last == 0 ? std::vector<uint32_t>{} : std::vector{last}, function);
  };
  for (int i = 0; i < 6000; ++i) {
    append(before, absl::StrCat("f", i % 7));
    append(after, absl::StrCat("f", i % 7));
    if (i % 10 == 5) append(after, "extra");
  }
  EXPECT_THAT(Changes(before, after), SizeIs(600));
}

TEST(Align, NeedsNoMoreEditsThanTheTextbookAlgorithm) {
  CheckProperty(300, [] {
    const auto sequence =
        rc::gen::container<std::vector<uint64_t>>(rc::gen::inRange<uint64_t>(0, 3));
    const std::vector<uint64_t> a = *sequence;
    const std::vector<uint64_t> b = *sequence;
    std::vector<size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const uint64_t item : a) {
      size_t diagonal = row[0]++;
      for (size_t j = 1; j <= b.size(); ++j) {
        const size_t replaced = std::exchange(diagonal, row[j]) + (item == b[j - 1] ? 0 : 1);
        row[j] = std::min({row[j] + 1, row[j - 1] + 1, replaced});
      }
    }
    size_t edits = 0;
    std::pair<size_t, size_t> next(0, 0);
    for (const auto& [i, j] : diff::Align(a, b)) {
      RC_ASSERT(i >= next.first && j >= next.second && a.at(i) == b.at(j));
      edits += std::max(i - next.first, j - next.second);
      next = {i + 1, j + 1};
    }
    RC_ASSERT(edits + std::max(a.size() - next.first, b.size() - next.second) == row.back());
  });
}

}  // namespace
}  // namespace gpugraph::test
