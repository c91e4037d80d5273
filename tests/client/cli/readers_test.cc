// Each kind of finding gets the same answer from every reader.
#include "tests/client/cli/readers.h"

#include <fcntl.h>

#include "absl/strings/str_replace.h"
#include "client/recorder/collector/recording_writer.h"
#include "core/device/device.h"
#include "core/findings/codes.h"
#include "tests/core/analysis/checks/code_cases.h"
#include "tests/core/recording/mistakes.h"
#include "tests/support/daemon/made_capsule.h"

namespace gpugraph::test {
namespace {

class OneAnswer : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override {
    if (EveryReader::LacksPython() && !HasFailure())
      GTEST_SKIP() << "No Python has gRPC, so that client was not asked.";
  }

  std::string code() const { return GetParam().substr(0, GetParam().find(' ')); }

  // As `record --server` does, with a replay in place of the probe.
  std::string Record(const std::function<void(recorder::Replay&)>& run, bool watched = true) const {
    std::string path = readers_.folder().Write("recording.jsonl", "");
    recorder::Feed feed([&] { return *readers_.daemon().client; }, "app", false,
                        [](const std::string& why) { ADD_FAILURE() << why; });
    recorder::RecordingWriter writer("app", Descriptor(open(path.c_str(), O_WRONLY | O_CLOEXEC)),
                                     &feed, {[](const std::string& /*warning*/) {}}, {});
    recorder::Replay program({.trail = watched, .eager = watched}, &writer);
    program.Allocate(recorder::kX, 1);
    run(program);
    program.Exit();
    writer.End(0);
    return path;
  }

  EveryReader readers_;
};

std::vector<std::string> CodesFrom(Evidence evidence) {
  std::vector<std::string> codes;
  for (const CodeEntry& entry : kCodes) {
    if (entry.evidence == evidence) codes.emplace_back(entry.name);
  }
  return codes;
}

std::string AsTestName(const testing::TestParamInfo<std::string>& info) {
  return absl::StrReplaceAll(info.param, {{"-", "_"}, {" ", "_"}});
}

using OfAGraph = OneAnswer;
using OfARecording = OneAnswer;
using OfALaunch = OneAnswer;
using OfAMeasuredLaunch = OneAnswer;
using OfACapsule = OneAnswer;

TEST_P(OfAGraph, IsTheSameForEveryReader) {
  const auto* shown = std::ranges::find_if(kCodeCases, [&](const CodeCase& one) {
    return absl::StrContains(absl::StrCat(one.findings, " "), " " + code() + " ");
  });
  ASSERT_NE(shown, std::end(kCodeCases));
  const std::string path = readers_.folder().Write("graph.yaml", GraphFileOf(*shown));
  EXPECT_THAT(readers_.TakeAnswerFrom(path), testing::Contains(code()));
  readers_.ExpectOfFile(path);
}

TEST_P(OfARecording, IsTheSameForEveryReader) {
  // Idleness is judged only at full speed.
  const std::string path =
      Record(recorder::RecordedMistakes().at(GetParam()), code() != "idle-device");
  const std::vector<v1::Graph> sent = readers_.daemon().client->ListGraphs("archive").value();
  ASSERT_EQ(sent.size(),
            std::max<size_t>(1, Cli({"check", path, "--json"}).Json()["graphs"].size()));
  EXPECT_THAT(readers_.TakeAnswerFrom(path), testing::Contains(code()));
  readers_.ExpectOnServer(sent[0].name());
  readers_.ExpectOfFile(path);
  if (sent[0].name() != "archive/app-process1") readers_.ExpectOfFile(path + "#graph1");
}

TEST_P(OfALaunch, IsTheSameForEveryReader) {
  const bool hangs = code() == "hang";
  const client::Client& client = *readers_.daemon().client;
  ASSERT_OK_AND_ASSIGN(auto context, client.CreateContext({.device = "cpu"}));
  ASSERT_OK_AND_ASSIGN(
      const auto graph,
      context.CreateGraph(Yaml(absl::StrCat("nodes: [{name: bad, kernel: {function: ",
                                            hangs ? "sleep, args: [30000000]" : "fault", "}}]"))));
  EXPECT_THAT(readers_.TakeAnswerFrom(graph.name()), testing::IsEmpty());
  ASSERT_FALSE(graph
                   .Launch({.timeout = hangs ? absl::Milliseconds(100) : absl::Minutes(1),
                            .mode = v1::LAUNCH_MODE_TRAIL})
                   .ok());
  EXPECT_THAT(readers_.TakeAnswerFrom(graph.name()), testing::ElementsAre(code()));
  readers_.ExpectOnServer(graph.name());
  ASSERT_OK(context.Discard());
  readers_.ExpectOnServer(client.ListGraphs("archive").value().at(0).name());
}

TEST_P(OfAMeasuredLaunch, IsTheSameForEveryReader) {
  if (!HostHasGpu()) GTEST_SKIP() << "no GPU";
  const Outcome run = Cli({"run", Example("undeclared"), "--accesses", "--keep", "--json",
                           "--server", readers_.daemon().process->address()});
  const std::string name = run.Json().at("resource_name");
  EXPECT_THAT(readers_.TakeAnswerFrom(name), testing::ElementsAre(code()));
  readers_.ExpectOnServer(name);
}

TEST_P(OfACapsule, IsTheSameForEveryReader) {
  const auto made = MadeCapsule::OfRun(code() == "first-nan" ? kMakesNan : kCountsItsLaunches);
  const Outcome run =
      Cli({"replay", readers_.folder().Write("c", made.FileBytes()), "--find-nan", "--twice",
           "--device=cpu", "--keep", "--json", "--server", readers_.daemon().process->address()});
  const std::string name = run.Json().at("resource_name");
  EXPECT_THAT(readers_.TakeAnswerFrom(name), testing::Contains(code()));
  readers_.ExpectOnServer(name);
}

// It has a case for each code that needs a recording, so one that is forgotten fails.
std::vector<std::string> RecordedCaseNames() {
  std::vector<std::string> names;
  for (const auto& [name, program] : recorder::RecordedMistakes()) names.push_back(name);
  for (const std::string& code : CodesFrom(Evidence::kRecording)) {
    if (std::ranges::none_of(names,
                             [&](const std::string& name) { return name.starts_with(code); }))
      names.push_back(code);
  }
  return names;
}

INSTANTIATE_TEST_SUITE_P(Finding, OfAGraph, testing::ValuesIn(CodesFrom(Evidence::kSnapshot)),
                         AsTestName);
INSTANTIATE_TEST_SUITE_P(Finding, OfARecording, testing::ValuesIn(RecordedCaseNames()), AsTestName);
INSTANTIATE_TEST_SUITE_P(Finding, OfALaunch, testing::ValuesIn(CodesFrom(Evidence::kLaunch)),
                         AsTestName);
INSTANTIATE_TEST_SUITE_P(Finding, OfACapsule, testing::ValuesIn(CodesFrom(Evidence::kCapsule)),
                         AsTestName);
INSTANTIATE_TEST_SUITE_P(Finding, OfAMeasuredLaunch,
                         testing::ValuesIn(CodesFrom(Evidence::kMeasuredLaunch)), AsTestName);

// Their messages are long, so that a snapshot's findings take several pages.
TEST_F(OneAnswer, OfARecordingWithManyGraphsHasThemAll) {
  constexpr int kGraphs = 40;
  const std::string path = Record([](recorder::Replay& program) {
    recorder::MakeHealthyGraph(program);
    for (native::Handle i = 1; i <= kGraphs; ++i) {
      recorder::MakeRacingGraph(program, recorder::kInstance + i);
      program.Send(
          recorder::Updated{recorder::kInstance + i, program.graph, std::string(60'000, 'x'), 60});
    }
  });
  EXPECT_THAT(readers_.TakeAnswerFrom(path),
              testing::AllOf(testing::SizeIs(2 * kGraphs + 1), testing::Contains("recaptured")));
  readers_.ExpectOfFile(path);
  EXPECT_THAT(Cli({"draw", path, "--format=dot"}).out,
              testing::HasSubstr("error race in graph3@1: "));
}

TEST(DamagedArchive, IsNotListedAsEmpty) {
  const TempDir state;
  state.Write("archive.sqlite", std::string(5000, 'x'));
  const Daemon daemon({"--state-dir", state.path()});
  const std::string server = "--server=" + daemon.process->address();
  for (const Outcome& outcome : {Cli({"list", server}), Cli({"watch", "--count=1", server})}) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, testing::HasSubstr("is damaged"));
    EXPECT_THAT(outcome.out, testing::HasSubstr("utside the archive"));
  }
  EXPECT_THAT(Cli({"check", "model", server}).err, testing::HasSubstr("is damaged"));

  ASSERT_EQ(Cli({"run", Example("axpy"), "--device=cpu", "--keep", server}).status, 0);
  const nlohmann::json listed = Cli({"list", server, "--json"}).Json();
  EXPECT_EQ(listed.at("graphs").size(), 1);
  EXPECT_EQ(listed.at("archive_problems").size(), 1);
}

}  // namespace
}  // namespace gpugraph::test
