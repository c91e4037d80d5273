// draw: where the picture goes, in which format, and what the flags add to it.
#include <gmock/gmock.h>

#include "absl/strings/match.h"
#include "tests/client/cli/program.h"

namespace gpugraph::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TEST(Draw, WritesDotToStandardOutputAFileOrJson) {
  const Outcome draw = Cli({"draw", Example("race"), "--format", "dot"});
  EXPECT_EQ(draw.status, 0);
  EXPECT_THAT(draw.out, StartsWith("digraph"));
  EXPECT_THAT(draw.out, HasSubstr("error race"));

  nlohmann::json json = Cli({"draw", Example("race"), "--format", "dot", "--json"}).Json();
  EXPECT_EQ(json["picture"], draw.out);
  EXPECT_EQ(json["findings"][0]["code"], "race");

  const TempDir dir;
  EXPECT_EQ(Cli({"draw", Example("race"), "-o", dir.path() / "race.DOT"}).out, "");
  EXPECT_EQ(TextOf(dir.path() / "race.DOT"), draw.out);
  EXPECT_EQ(Cli({"draw", Example("race"), "-o", dir.path() / "a.svg", "--format=dot"}).status, 0);
  EXPECT_EQ(TextOf(dir.path() / "a.svg"), draw.out);
}

TEST(Draw, WritesSvgByDefault) {
  const Outcome draw = Cli({"draw", Example("heat")});
  EXPECT_THAT(draw.out, HasSubstr("<svg")) << draw.err;
}

TEST(Draw, WritesPngButNotIntoJson) {
  EXPECT_EQ(Cli({"draw", Example("heat"), "--format", "png", "--json"}).status, 2);
  const TempDir dir;
  const Outcome draw = Cli({"draw", Example("heat"), "-o", dir.path() / "a.png"});
  if (absl::StrContains(draw.err, "pango plugin")) GTEST_SKIP() << draw.err;
  EXPECT_THAT(TextOf(dir.path() / "a.png"), StartsWith("\x89PNG")) << draw.err;
}

TEST(Draw, FoldsUnlessAskedAndAddsBuffersIfAsked) {
  EXPECT_THAT(Cli({"draw", Dump("llama_decode"), "--format=dot"}).out, HasSubstr("×4"));
  EXPECT_THAT(Cli({"draw", Dump("llama_decode"), "--format=dot", "--no-fold"}).out,
              Not(HasSubstr("×4")));
  EXPECT_THAT(Cli({"draw", Example("axpy"), "--format=dot"}).out, Not(HasSubstr("Reads")));
  EXPECT_THAT(Cli({"draw", Example("axpy"), "--format=dot", "--buffers"}).out, HasSubstr("Reads"));
}

TEST(Draw, NeverOverwritesTheDumpThatItReads) {
  const TempDir dir;
  const std::string dump = dir.Write("model.dot", TextOf(Dump("two_streams")));
  const Outcome draw = Cli({"draw", dump, "-o", dir.path() / "./model.dot"});
  EXPECT_EQ(draw.status, 2);
  EXPECT_THAT(draw.err, HasSubstr("would overwrite"));
  EXPECT_EQ(TextOf(dump), TextOf(Dump("two_streams")));
}

}  // namespace
}  // namespace gpugraph::test
