#include "core/analysis/fold/fold.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "core/analysis/fold/runs.h"
#include "core/base/file.h"
#include "core/formats/dot_dump/dot_dump.h"
#include "tests/support/model_dump.h"
#include "tests/support/paths.h"
#include "tests/support/property.h"
#include "tests/support/sketch.h"

namespace gpugraph::test {
namespace {

// "(ab)x3" for copies in sequence, and "(ab)|3" for copies side by side.
std::string Formula(const Structure& structure, const FoldedScope& scope,
                    const std::vector<Block>& blocks) {
  std::string text;
  for (const Block& block : blocks) {
    text += block.is_node() ? structure.node(scope.order[block.begin]).kernel().function()
                            : absl::StrCat("(", Formula(structure, scope, block.parts), ")",
                                           block.parallel ? "|" : "x", block.copies);
  }
  return text;
}

std::string Formula(Sketch& sketch, uint32_t scope = Structure::kTopLevel) {
  const Structure structure(sketch.Finish());
  const FoldedScope folded = Fold(structure)[scope];
  return Formula(structure, folded, folded.blocks);
}

std::string ChainFormula(const std::string& letters) {
  Sketch sketch;
  sketch.Chain(letters);
  return Formula(sketch);
}

// The top level's repeats of over ten nodes, as (nodes, copies).
std::vector<std::pair<int, int>> LargeRepeats(const std::string& dump) {
  const v1::Snapshot snapshot = *ReadDotDump(dump, "model.dot");
  const Folding folding = Fold(Structure(snapshot));
  std::vector<std::pair<int, int>> repeats;
  for (const Block& block : folding[0].blocks) {
    if (block.nodes_per_copy > 10) repeats.emplace_back(block.nodes_per_copy, block.copies);
  }
  return repeats;
}

TEST(Fold, Chains) {
  EXPECT_EQ(ChainFormula(""), "");
  EXPECT_EQ(ChainFormula("abc"), "abc");
  EXPECT_EQ(ChainFormula("sabbcabbcabbcae"), "s(a(b)x2c)x3ae");
  EXPECT_EQ(ChainFormula("abaabaaba"), "(aba)x3");
  EXPECT_EQ(ChainFormula(std::string(5000, 'a')), "(a)x5000");
}

TEST(Fold, LaunchSizesMustMatch) {
  Sketch sketch;
  sketch.node(sketch.Chain("aaa")).mutable_kernel()->mutable_grid()->set_x(2);
  EXPECT_EQ(Formula(sketch), "(a)x2a");
}

TEST(Fold, BlocksWithBranchesHoweverTheyAreDeclared) {
  Sketch sketch;
  uint32_t last = sketch.Add("s");
  for (const char* branches : {"lr", "rl", "rl", "lr", "rl"}) {
    last =
        sketch.Add("j", {sketch.Chain({branches[0]}, {last}), sketch.Chain({branches[1]}, {last})});
  }
  EXPECT_EQ(Formula(sketch), "s(lrj)x5");
}

TEST(Fold, DiamondsOfOneKernelKeepTheirShape) {
  Sketch sketch;
  std::vector<uint32_t> last;
  for (int i = 0; i < 4; ++i) {
    const uint32_t top = sketch.Add("a", last);
    last = {sketch.Add("a", {sketch.Add("a", {top}), sketch.Add("a", {top})})};
  }
  EXPECT_EQ(Formula(sketch), "(a(a)|2a)x4");
}

TEST(Fold, ParallelSiblings) {
  Sketch sketch;
  const uint32_t start = sketch.Add("s");
  std::vector<uint32_t> ends;
  ends.reserve(1000);
  for (int i = 0; i < 1000; ++i) ends.push_back(sketch.Chain(i % 7 == 0 ? "c" : "aab", {start}));
  sketch.Add("e", ends);
  EXPECT_EQ(Formula(sketch), "s(c)|143((a)x2b)|857e");
}

TEST(Fold, CopiesMustHaveTheSameInnerEdges) {
  Sketch sketch;
  sketch.Chain("ab");
  sketch.Add("a");
  sketch.Add("b");
  EXPECT_THAT(Formula(sketch), testing::Not(testing::HasSubstr("(ab)")));
}

TEST(Fold, ContainersMatchOnlyIfTheirBodiesDo) {
  Sketch sketch;
  std::vector<uint32_t> last;
  for (const std::string body : {"xx", "xx", "xy"}) {
    last = {sketch.Add("c", last)};
    sketch.node(last[0]).add_bodies();
    const uint32_t end = sketch.Chain(body);
    for (const uint32_t inner : {end - 1, end}) sketch.node(inner).set_parent_id(last[0]);
  }
  EXPECT_EQ(Formula(sketch), "(c)x2c");
  EXPECT_EQ(Formula(sketch, 1), "(x)x2");
}

TEST(Fold, ACycleStaysAsDeclared) {
  Sketch sketch;
  sketch.Join(sketch.Chain("aaa"), 2);
  EXPECT_EQ(Formula(sketch), "aaa");
}

TEST(Fold, Models) {
  using Repeats = std::vector<std::pair<int, int>>;
  EXPECT_EQ(LargeRepeats(*ReadFile(DataPath("dot/llama_decode.dot"), 1 << 20)), (Repeats{{43, 4}}));
  // The four stages. The first bottleneck of each differs from the others.
  EXPECT_EQ(LargeRepeats(*ReadFile(DataPath("dot/resnet50.dot"), 1 << 20)),
            (Repeats{{19, 2}, {19, 3}, {19, 5}, {23, 2}}));
  EXPECT_EQ(LargeRepeats(ModelDump(50 * kModelLayerNodes)), (Repeats{{kModelLayerNodes, 50}}));
}

TEST(FindRuns, AgreesWithBruteForce) {
  CheckProperty(200, [] {
    const auto tokens =
        *rc::gen::container<std::vector<uint64_t>>(rc::gen::inRange<uint64_t>(0, 2));
    std::vector<fold::Run> expected;
    std::set<std::pair<uint32_t, uint32_t>> seen;
    for (uint32_t period = 1; period < tokens.size(); ++period) {
      for (uint32_t begin = 0, end = 0; begin + period < tokens.size(); begin = end - period + 1) {
        for (end = begin + period; end < tokens.size() && tokens[end] == tokens[end - period];)
          ++end;
        if (end - begin >= 2 * period && seen.emplace(begin, end).second) {
          expected.push_back({begin, end, period});
        }
      }
    }
    RC_ASSERT(fold::FindRuns(tokens) == expected);
  });
}

// Checks all that fold.h promises of `blocks`, and returns where they end.
uint32_t CheckBlocks(const Structure& structure, const std::vector<uint32_t>& order,
                     const std::vector<Block>& blocks, uint32_t begin) {
  const auto joined = [&](uint32_t from, uint32_t to) {
    return std::ranges::any_of(structure.EdgesInto(order[to]),
                               [&](uint32_t edge) { return structure.From(edge) == order[from]; });
  };
  const auto function = [&](uint32_t at) { return structure.node(order[at]).kernel().function(); };
  for (const Block& block : blocks) {
    RC_ASSERT(block.begin == begin);
    const uint32_t size = block.nodes_per_copy;
    if (!block.is_node())
      RC_ASSERT(CheckBlocks(structure, order, block.parts, begin) == begin + size);
    for (uint32_t copy = begin + size; copy < block.end(); copy += size) {
      bool follows = false;
      for (uint32_t to = 0; to < size; ++to) {
        RC_ASSERT(function(copy + to) == function(begin + to));
        for (uint32_t from = 0; from < size; ++from) {
          RC_ASSERT(joined(copy + from, copy + to) == joined(begin + from, begin + to));
          follows |= joined(copy - size + from, copy + to);
        }
        for (uint32_t from = begin; block.parallel && from < copy; ++from) {
          RC_ASSERT(!joined(from, copy + to));
        }
      }
      RC_ASSERT(follows != block.parallel);
    }
    begin = block.end();
  }
  return begin;
}

TEST(Fold, WhatItSaysOfRandomGraphsIsTrue) {
  CheckProperty(150, [] {
    Sketch sketch;
    const uint32_t count = *rc::gen::inRange<uint32_t>(0, 60);
    for (uint32_t id = 1; id <= count; ++id) {
      sketch.Add(*rc::gen::element<std::string>("a", "a", "b"));
      for (uint32_t back = 1; back <= 3 && back < id; ++back) {
        if (*rc::gen::resize(100, rc::gen::inRange<uint32_t>(0, 2 * back)) == 0)
          sketch.Join(id - back, id);
      }
    }
    const Structure structure(sketch.Finish());
    const FoldedScope scope = Fold(structure)[0];
    RC_ASSERT(std::ranges::is_permutation(scope.order, structure.scopes()[0].nodes));
    RC_ASSERT(CheckBlocks(structure, scope.order, scope.blocks, 0) == count);
  });
}

}  // namespace
}  // namespace gpugraph::test
