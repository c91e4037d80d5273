// show, check and diff on graph files and dumps, which need no daemon.
#include <gmock/gmock.h>

#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "tests/client/cli/expectation.h"
#include "tests/client/cli/program.h"

namespace gpugraph::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class CheckExample : public testing::TestWithParam<std::string> {};

TEST_P(CheckExample, GivesExactlyItsExpectedErrors) {
  const Errors expected = ExpectedErrors(GetParam());
  const Outcome check = Cli({"check", Example(GetParam()), "--json"});
  EXPECT_EQ(check.status, expected.empty() ? 0 : 1) << check.out;
  EXPECT_EQ(ErrorsIn(check.Json()["findings"]), expected);
  EXPECT_GT(check.Json()["summary"]["total_nodes"], 0);
}

INSTANTIATE_TEST_SUITE_P(Cli, CheckExample, testing::ValuesIn(ExampleNames()),
                         [](const auto& info) { return info.param; });

TEST(Check, PointsIntoTheFileAndSaysWhatItCouldNotCheck) {
  const Outcome check = Cli({"check", Example("race")});
  EXPECT_EQ(check.status, 1);
  EXPECT_THAT(check.out, HasSubstr("error  race  " + Example("race") + ":11\n"));
  EXPECT_THAT(check.out, HasSubstr("not fully checked  fault, hang"));
}

TEST(Check, ReportsEveryErrorOfAGraphThatCannotBeBuiltAndRunRefusesIt) {
  const TempDir dir;
  const std::string file = dir.Write("g.yaml", R"(edges: explicit
buffers: [{name: x, type: f32, count: 4}]
nodes:
  - {name: a, after: b, empty: {}}
  - {name: b, after: a, empty: {}}
  - {name: far, kernel: {function: iota, args: ["x[2:9]"]}})");
  for (const char* command : {"check", "run"}) {
    const Outcome outcome = Cli({command, file, "--json"});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(ErrorsIn(outcome.Json()["findings"]),
              (Errors{{"cycle", "a", "b"}, {"out-of-bounds", "far"}}));
    EXPECT_FALSE(outcome.Json().contains("device"));
  }
}

TEST(Check, AWarningIsNoBadNews) {
  const TempDir dir;
  const Outcome check = Cli({"check", dir.Write("g.yaml", "nodes: []"), "--json"});
  EXPECT_EQ(check.status, 0);
  EXPECT_EQ(check.Json()["findings"][0]["code"], "empty-graph");
}

TEST(Explain, NeedsNoDaemonForAFile) {
  const TempDir dir;
  const std::string nobody = "--server=unix:" + (dir.path() / "none").string();
  EXPECT_EQ(Cli({"check", Example("own_kernel"), nobody}).status, 0);
  EXPECT_EQ(Cli({"diff", Example("heat"), Example("heat"), nobody}).status, 0);
  const Outcome show = Cli({"show", Example("wait_in_body"), nobody});
  EXPECT_EQ(show.status, 0);
  EXPECT_THAT(show.out, HasSubstr("no device has built it"));
}

TEST(Explain, AFilesNameCannotSteerATerminal) {
  const TempDir dir;
  const std::string file = dir.Write("\x1b[2J.yaml", TextOf(Example("race")));
  const Outcome check = Cli({"check", file});
  EXPECT_THAT(check.out, HasSubstr("\\x1b[2J.yaml:11"));
  EXPECT_THAT(check.out, Not(HasSubstr("\x1b")));
}

class EveryDump : public testing::TestWithParam<std::string> {
 protected:
  const std::string path_ = Dump(GetParam());
};

TEST_P(EveryDump, OpensWithItsCountsAndNoErrorHoweverItWasSaved) {
  const std::map<std::string, std::pair<int, int>> counts = {
      {"every_kind", {17, 11}},     {"resnet50", {349, 348}},
      {"llama_decode", {192, 191}}, {"llama_decode_batch8", {192, 191}},
      {"two_streams", {8, 7}},      {"late_join", {8, 6}}};
  const auto [nodes, edges] = counts.at(GetParam().substr(0, GetParam().find('.')));
  const TempDir dir;
  const std::string from_windows = dir.Write(
      GetParam() + ".dot", "\xEF\xBB\xBF" + absl::StrReplaceAll(TextOf(path_), {{"\n", "\r\n"}}));
  for (const std::string& path : {path_, from_windows}) {
    const Outcome check = Cli({"check", path, "--json"});
    EXPECT_EQ(check.status, 0);
    nlohmann::json json = check.Json();
    EXPECT_EQ(json["summary"]["total_nodes"], nodes);
    EXPECT_EQ(json["summary"]["total_edges"], edges);
    EXPECT_EQ(ErrorsIn(json["findings"]), Errors());
  }
  EXPECT_EQ(Cli({"show", from_windows}).out, Cli({"show", path_}).out);
  EXPECT_EQ(Cli({"diff", path_, from_windows}).status, 0);
}

TEST_P(EveryDump, ShowsNoAddressInAnyOutput) {
  std::string said;
  for (std::vector<std::string> arguments :
       std::vector<std::vector<std::string>>{{"show", path_},
                                             {"show", path_, "--full"},
                                             {"check", path_},
                                             {"draw", path_, "--format", "dot", "--buffers"},
                                             {"diff", path_, Example("axpy")},
                                             {"diff", Dump("every_kind.verbose"), path_}}) {
    for (int form = 0; form < 2; ++form, arguments.emplace_back("--json")) {
      const Outcome outcome = Cli(arguments);
      ASSERT_LE(outcome.status, 1) << outcome.out << outcome.err;
      absl::StrAppend(&said, absl::AsciiStrToLower(outcome.out + outcome.err));
    }
  }
  const std::string dump = TextOf(path_);
  std::set<uint64_t> addresses;
  for (size_t at = dump.find("0x"); at != std::string::npos; at = dump.find("0x", at + 1)) {
    addresses.insert(std::strtoull(&dump[at], nullptr, 16));
  }
  for (auto address = addresses.lower_bound(1ULL << 32); address != addresses.end(); ++address) {
    EXPECT_EQ(said.find(absl::StrCat(absl::Hex(*address))), std::string::npos) << *address;
    EXPECT_EQ(said.find(absl::StrCat(*address)), std::string::npos) << *address;
  }
}

INSTANTIATE_TEST_SUITE_P(Cli, EveryDump, testing::ValuesIn(StemsIn(DataPath("dot"), ".dot")),
                         [](const auto& info) {
                           return absl::StrReplaceAll(info.param, {{".", "_"}});
                         });

TEST(Diff, ALateJoinIsOneChange) {
  const Outcome diff = Cli({"diff", Dump("two_streams"), Dump("late_join"), "--json"});
  EXPECT_EQ(diff.status, 1);
  nlohmann::json json = diff.Json();
  ASSERT_EQ(json["changes"].size(), 1);
  EXPECT_EQ(json["changes"][0]["kind"], "CHANGE_KIND_EDGE_REMOVED");
  EXPECT_EQ(json["can_update"], false);
  EXPECT_EQ(json["after"]["summary"]["total_edges"], 6);
}

TEST(Diff, ANewValueIsAChangeThatUpdatesInPlace) {
  const TempDir dir;
  const auto filling = [&](const std::string& value) -> std::string {
    return dir.Write(value + ".yaml",
                     "buffers: {name: x, type: i32, count: 4}\n"
                     "nodes: {name: n, kernel: {function: fill, args: [" +
                         value + ", x]}}");
  };
  const Outcome diff = Cli({"diff", filling("1"), filling("2")});
  EXPECT_EQ(diff.status, 1);
  EXPECT_THAT(diff.out, HasSubstr("1 change.\ncuGraphExecUpdate should accept"));
  const Outcome same = Cli({"diff", filling("1"), filling("0x1"), "--json"});
  EXPECT_EQ(same.status, 0);
  EXPECT_EQ(same.Json()["changes"], nlohmann::json::array());
  EXPECT_EQ(same.Json()["can_update"], true);
}

}  // namespace
}  // namespace gpugraph::test
