#include "core/formats/outline/outline.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "absl/strings/str_replace.h"
#include "core/base/file.h"
#include "core/formats/dot_dump/dot_dump.h"
#include "core/formats/graph_file/graph_file.h"
#include "core/plan/offline_plan.h"
#include "core/snapshot/summary.h"
#include "tests/support/model_dump.h"
#include "tests/support/paths.h"
#include "tests/support/sketch.h"

namespace gpugraph::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

v1::Snapshot Example(const std::string& name) {
  return *PlanOffline(ReadGraphFile(ExamplePath("graphs/" + name + ".yaml"))->spec);
}

v1::Snapshot Dumped(const std::string& name) {
  return *ReadDotDump(*ReadFile(DataPath("dot/" + name), 1 << 20), name);
}

TEST(SummaryText, SaysWhatIsKnown) {
  EXPECT_EQ(SummaryText(Summarize(Dumped("llama_decode.dot"))),
            R"(llama_decode: 192 nodes, 191 edges
  origin    imported from a DOT dump
  device    not known
  counts    complete, copied of reported: 192 of 192 nodes, 191 of 191 edges, 1 of 1 root
  kinds     192 kernel
  shape     depth 192, width 1
  bytes     0 B copied, 0 B set
  accesses  not known for 192 nodes
  These figures describe structure. They do not show that a launch went well.
)");
}

TEST(SummaryText, LabelsTheCpuDeviceAndAStaleOrPartialCopy) {
  v1::Snapshot snapshot = Example("heat");
  v1::SnapshotInfo& info = *snapshot.mutable_info();
  info.mutable_device()->set_kind(v1::DEVICE_KIND_CPU);
  info.set_stale(true);
  info.set_stale_reason("its context ended");
  info.mutable_reported()->set_nodes(9);
  EXPECT_THAT(SummaryText(Summarize(snapshot)),
              AllOf(HasSubstr("not a GPU"), HasSubstr("STALE     its context ended"),
                    HasSubstr("INCOMPLETE, copied of reported: 5 of 9 nodes")));
}

TEST(OutlineText, IndentsBodiesAndNamesDependencies) {
  EXPECT_EQ(OutlineText(Example("branches")), R"(Outline
  choose      set_condition(choice, which) <<<1, 1>>>
  compare     set_if_less(choice, 1, small) <<<1, 1>>>
  pick        switch which  after choose
    case 0:
      first   fill(10, out[0:1]) <<<1, 256>>>
    case 1:
      second  empty
    case 2:
      third   fill(20, out[0:1]) <<<1, 256>>>
  branch      if small      after compare
    then:
      low     fill(5, out[1:2]) <<<1, 256>>>
    else:
      high    fill(7, out[1:2]) <<<1, 256>>>

Most frequent kernels (3 different in 6 kernel nodes)
  4   67%  fill
  1   17%  set_condition
  1   17%  set_if_less
)");
}

TEST(OutlineText, FoldsAModelAndCountsItsKernels) {
  const std::string text = OutlineText(Dumped("llama_decode.dot"));
  EXPECT_THAT(text, AllOf(HasSubstr("\n  43 nodes x 4\n  | "), Not(HasSubstr("left out")),
                          HasSubstr("in 192 kernel nodes")));
  EXPECT_LT(std::ranges::count(text, '\n'), 75);
}

TEST(OutlineText, GivesNoSizeForACopyThatItCouldNotRead) {
  const std::string dump = absl::StrReplaceAll(*ReadFile(DataPath("dot/two_streams.dot"), 1 << 20),
                                               {{"WidthInBytes", "Breadth"}});
  EXPECT_THAT(OutlineText(*ReadDotDump(dump, "new.dot")), HasSubstr("copy of unknown size"));
}

TEST(OutlineText, SaysHowManyNodesItLeftOut) {
  const v1::Snapshot snapshot = *ReadDotDump(ModelDump(500, /*layers_repeat=*/false), "m.dot");
  EXPECT_THAT(OutlineText(snapshot, 100), HasSubstr("... and 400 more nodes, left out"));
  EXPECT_THAT(ListingText(snapshot, 100), HasSubstr("... and 400 more, left out"));
}

TEST(ListingText, GivesEveryParameterOfACopy) {
  EXPECT_THAT(ListingText(Dumped("every_kind.verbose.dot")), HasSubstr(R"(
    extent       width 64 bytes, height 4, depth 3
    direction    device to device
    source       region1 + 0, linear, pitch 256, x size 256, y size 8, at x 16, y 0, z 0
    destination  region2 + 0, linear, pitch 512, x size 512, y size 16, at x 0, y 2, z 1
    edges        1 in, 1 out
    after        memset_0
    accesses     declared
    read         12 rows of 64 bytes within bytes 16 to 4943 of region1
)"));
}

TEST(Texts, CannotSteerATerminal) {
  Sketch sketch;
  sketch.node(sketch.Chain("\x1b\x1b")).add_unknown_details("\x1b[2J");
  v1::Snapshot snapshot = sketch.Finish();
  snapshot.mutable_info()->set_name("\x1b[2J");
  for (const std::string& text :
       {SummaryText(Summarize(snapshot)), OutlineText(snapshot), ListingText(snapshot)}) {
    EXPECT_THAT(text, AllOf(HasSubstr("\\x1b"), Not(HasSubstr("\x1b"))));
  }
}

}  // namespace
}  // namespace gpugraph::test
