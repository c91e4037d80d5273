// Saved snapshots: --save, and such a file as a GRAPH.
#include <gmock/gmock.h>

#include "tests/client/cli/program.h"

namespace gpugraph::test {
namespace {

using ::testing::HasSubstr;

class Saved : public testing::Test {
 protected:
  TempDir dir_;
  std::string file_ = dir_.path() / "saved.json";
};

TEST_F(Saved, ItIsTheSameGraphWithTheSameFindings) {
  std::vector<std::string> graphs = {Dump("two_streams"), Dump("resnet50")};
  for (const auto& entry : std::filesystem::directory_iterator(ExamplePath("graphs"))) {
    graphs.push_back(entry.path());
  }
  for (const std::string& graph : graphs) {
    SCOPED_TRACE(graph);
    ASSERT_EQ(Cli({"show", graph, "--save", file_, "--json"}).Json()["saved"], file_);
    EXPECT_EQ(Cli({"diff", graph, file_}).status, 0);
    EXPECT_EQ(Cli({"check", file_}).out, Cli({"check", graph}).out);
  }
}

TEST_F(Saved, ItKeepsTimingsForProfileAndDraw) {
  const std::string graph = dir_.Write("two.yaml", R"(edges: explicit
nodes:
  - {name: slow, kernel: {function: sleep, args: [1]}}
  - {name: quick, kernel: {function: sleep, args: [1]}})");
  nlohmann::json measured =
      Cli({"profile", graph, "--launches=3", "--save", file_, "--json"}).Json();
  const std::string copy = dir_.path() / "copy.json";
  ASSERT_EQ(Cli({"show", file_, "--save", copy}).status, 0);
  const std::string trace = dir_.path() / "trace.json";
  nlohmann::json recalled = Cli({"profile", copy, "--trace", trace, "--json"}).Json();
  EXPECT_EQ(recalled["profile"]["launches"], 3);
  EXPECT_EQ(recalled["profile"], measured["profile"]);
  EXPECT_EQ(recalled["device"]["id"], measured["device"]["id"]);
  EXPECT_THAT(TextOf(trace), HasSubstr("slow"));
  EXPECT_THAT(Cli({"draw", copy, "--format=dot"}).out, HasSubstr("Measured critical path"));
  EXPECT_THAT(Cli({"profile", copy, "--launches=3"}).err, HasSubstr("is not launched"));
}

TEST_F(Saved, WhatItCannotDoIsRefused) {
  ASSERT_EQ(Cli({"show", Example("axpy"), "--save", file_}).status, 0);
  const std::string text = TextOf(file_);
  EXPECT_THAT(Cli({"run", file_}).err, HasSubstr("is a saved snapshot"));
  EXPECT_THAT(Cli({"profile", file_}).err, HasSubstr("no timings"));
  EXPECT_THAT(Cli({"show", file_, "--save", file_}).err, HasSubstr("would overwrite"));
  const Outcome cut = Cli({"show", dir_.Write("cut.json", text.substr(0, text.size() / 2))});
  EXPECT_EQ(cut.status, 2);
  EXPECT_THAT(cut.err, HasSubstr("not a whole saved snapshot"));
}

}  // namespace
}  // namespace gpugraph::test
