// `record --server` as an operator meets it: from a journal of a GPU, and with the stand-in driver.
#include <csignal>

#include "absl/strings/match.h"
#include "client/recorder/collector/analyst.h"
#include "client/recorder/collector/journal_file.h"
#include "core/device/device.h"
#include "tests/client/cli/program.h"
#include "tests/core/recording/losses.h"
#include "tests/support/daemon/fed_program.h"
#include "tests/support/daemon/prometheus.h"

namespace gpugraph::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

class Live : public testing::Test {
 protected:
  Live() { StartDaemon(); }

  void StartDaemon() {
    daemon_.reset();
    daemon_.emplace(ScrapedDaemon::Options{
        .flags = {"--listen", address_, "--state-dir", folder_.path() / "state"}});
  }
  Outcome Ask(std::vector<std::string> words) const {
    words.insert(words.begin() + 1, "--server=" + address_);
    return Cli(std::move(words));
  }
  // Waits until `list --programs` has one for which `holds`.
  bool Lists(const std::function<bool(const nlohmann::json&)>& holds) const {
    return Eventually([&] {
      return std::ranges::any_of(Ask({"list", "--programs", "--json"}).Json().at("programs"),
                                 holds);
    });
  }
  bool ListsAs(const std::string& state, uint64_t least_launches = 0) const {
    return Lists([&](const nlohmann::json& one) {
      return one["state"] == "PROGRAM_STATE_" + state && one["launch_count"] >= least_launches;
    });
  }
  std::vector<std::string> Record(std::vector<std::string> words) const {
    words.insert(words.begin(),
                 {"record", "-o", folder_.path() / "recording.jsonl", "--server", address_});
    return words;
  }
  // For the stale pointer of `long_server`.
  void ExpectAlertIfThereIsPrometheus() const {
    if (!HasPrometheus()) return;
    const Prometheus prometheus(*daemon_);
    EXPECT_TRUE(Eventually([&] {
      return prometheus.HasData(
          "ALERTS{alertname='GpugraphProgramHasNewError', alertstate='firing', "
          "line='models.py:181'}");
    }));
  }

  const TempDir folder_;
  const std::string address_ = "unix:" + (folder_.path() / "socket").string();
  const std::string stop_ = folder_.path() / "stop";
  std::optional<ScrapedDaemon> daemon_;
};

TEST_F(Live, AServerThatReloadsIsSeenAndAlertedOnAcrossARestart) {
  const auto journal = recorder::ReadJournal(DataPath("journals/models.py.long_server.journal"));
  if (!journal.ok()) GTEST_SKIP() << "A bundle has no journals.";
  std::atomic<int> warnings = 0;
  const auto warn = [&](const std::string& /*why*/) { ++warnings; };
  recorder::Feed feed([&] { return client::Client::Connect(address_); }, "models.py", false, warn);
  bool wrong = false;
  recorder::RecordingWriter writer("models.py", {}, &feed,
                                   {warn, [&](const auto&) { wrong = true; }}, {});
  const auto look_up = [&](const recorder::Frame& frame) {
    const auto found = journal->looked_up.find(frame);
    return found == journal->looked_up.end() ? std::vector<recorder::Frame>() : found->second;
  };
  recorder::Analyst analyst(journal->run, look_up, warn, writer);
  auto batch = journal->batches.begin();
  const auto play_until = [&](const std::function<bool()>& reached) {
    for (; batch != journal->batches.end() && !reached(); ++batch) {
      analyst.Take(*batch);
      analyst.Tick(absl::FromUnixNanos(batch->unix_nanos));
    }
  };

  play_until([&] { return analyst.totals().launches >= 40; });
  ASSERT_TRUE(ListsAs("RUNNING", 20));
  play_until([&] { return analyst.totals().launches >= 90; });
  ASSERT_TRUE(ListsAs("RUNNING", 70));
  EXPECT_EQ(Ask({"check", "models.py"}).status, 0);

  play_until([&] { return wrong; });
  ASSERT_TRUE(Lists([](const nlohmann::json& one) { return one["errors"] == 1; }));
  const Outcome checked = Ask({"check", "models.py"});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(checked.out,
              ContainsRegex("error  stale-pointer  [^ ]*models.py:181.*freed at models.py:184"));
  EXPECT_EQ(warnings, 0);

  StartDaemon();
  ASSERT_TRUE(ListsAs("RUNNING", 70));
  EXPECT_EQ(warnings, 1);
  ExpectAlertIfThereIsPrometheus();

  play_until([] { return false; });
  writer.End(0);
  ASSERT_TRUE(ListsAs("ENDED", 400));
  EXPECT_EQ(Ask({"check", "models.py", "--json"}).Json()["findings"][0]["code"], "stale-pointer");
  EXPECT_THAT(Ask({"memory", "models.py"}).out, HasSubstr("RESERVED"));
  EXPECT_THAT(Ask({"show", "models.py"}).out, HasSubstr("ended, 400 launches"));
  EXPECT_EQ(Ask({"diff", "models.py", "programs/models.py#graph1"}).status, 0);
  const std::filesystem::path before = std::filesystem::current_path();
  std::filesystem::current_path(DataPath("programs"));  // which has that script
  for (const char* command : {"show", "memory"}) EXPECT_EQ(Ask({command, "models.py"}).status, 0);
  EXPECT_EQ(Ask({"show", "models.py#graph1"}).status, 0);
  std::filesystem::current_path(before);
  if (!HasPrometheus()) GTEST_SKIP() << "Without prometheus, the alert was not seen.";
}

class LiveRecorder : public Live {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(ProgramPath("../lib/gpugraph/libgpugraph-recorder.so")))
      GTEST_SKIP() << "This build has no recorder.";
  }
};

TEST_F(LiveRecorder, ACrashIsFaultedAndAKilledRecorderIsLost) {
  EXPECT_EQ(Cli(Record({"--", "sh", "-c", "kill -KILL $$"})).status, 128 + SIGKILL);
  EXPECT_THAT(Ask({"list", "--programs"}).out, ContainsRegex("sh +[^ ]+ +faulted"));
  const Outcome crashed = Ask({"check", "sh"});
  EXPECT_EQ(crashed.status, 1);
  EXPECT_THAT(crashed.out, HasSubstr("SIGKILL ended it"));

  RunningCli recorder(Record({"--name=loop", "--", "sh", "-c",
                              "while [ -d \"$0\" ]; do sleep 0.1; done", folder_.path()}));
  ASSERT_TRUE(ListsAs("RUNNING"));
  kill(recorder.pid(), SIGKILL);
  recorder.Wait();
  ASSERT_TRUE(ListsAs("LOST"));
  EXPECT_THAT(Ask({"check", "loop"}).out, HasSubstr("the rest of its run is not known"));
}

TEST_F(LiveRecorder, ADeadDaemonCostsOneWarning) {
  daemon_.reset();
  const Outcome run = Cli(Record({"--", "sh", "-c", "sleep 1.2; exit 7"}));
  EXPECT_EQ(run.status, 7);
  EXPECT_THAT(run.err, HasSubstr("is not getting the recording"));
  EXPECT_EQ(run.err.find("is not getting"), run.err.rfind("is not getting"));
}

TEST_F(Live, AWaitOfMinutesIsBadNews) {
  FedProgram program(*daemon_->client);
  for (const auto& [seconds, status] : {std::pair(119, 0), std::pair(121, 1)}) {
    program.Send({absl::StrCat("progress { process: 1 waiting { seconds: ", seconds, " } }")});
    const Outcome checked = Ask({"check", "app.py"});
    EXPECT_EQ(checked.status, status);
    EXPECT_THAT(checked.out, HasSubstr("waiting for the device"));
  }
}

TEST_F(Live, WhatRestsOnTheWholeRunIsJudgedAfterAWarmUp) {
  const auto warn = [](const std::string& why) { ADD_FAILURE() << why; };
  recorder::Feed feed([&] { return client::Client::Connect(address_); }, "app.py", false, warn);
  recorder::RecordingWriter writer("app.py", {}, &feed, {warn, [](const auto&) {}}, {});
  recorder::Replay program({}, &writer);
  recorder::CaptureEachLength(program);
  const auto says = [&](absl::Duration later, const char* text) {
    program.Pass(later);
    program.GlanceAtLedger();
    return Eventually([&] { return absl::StrContains(Ask({"check", "app.py"}).out, text); });
  };
  EXPECT_TRUE(says(absl::Seconds(5), "judged from a minute after the first launch"));
  EXPECT_THAT(Ask({"check", "app.py"}).out, testing::Not(HasSubstr("warning  recaptured")));
  EXPECT_TRUE(says(absl::Seconds(70), "warning  recaptured"));
}

TEST_F(Live, TheRanksOfAJobAreCheckedTogetherAcrossAFleet) {
  const Daemon other;
  FedProgram first(*daemon_->client);
  FedProgram second(*other.client, "host: 'far'");
  FedProgram stranger(*other.client);
  for (const auto& [program, rank, progress] :
       {std::tuple(&first, 0, "launch_count: 8 waiting { seconds: 30 }"),
        std::tuple(&second, 1, "launch_count: 7"), std::tuple(&stranger, 0, "launch_count: 1")}) {
    program->Send(
        {absl::StrCat("process { number: 1 process_id: 77 job: 'j' rank: ", rank, " }"),
         absl::StrCat(
             "progress { process: 1 graph: 'graph1' launch: 7 since_launch { seconds: 30 } ",
             progress, " }")});
    program->SendGraph(
        "graph1", {},
        absl::StrCat("rank: ", rank, " ", program == &stranger ? "" : ErrorSeen("race")));
  }
  const std::string also = "--server=" + other.process->address();
  const Outcome checked = Ask({"check", also});
  EXPECT_EQ(checked.status, 1);
  EXPECT_THAT(
      checked.out,
      ContainsRegex(
          "0 +pod +77 +8 .* waiting for the device for 30s\n1 +far +77 +7 .*Rank 1 is behind"));
  EXPECT_THAT(
      checked.out,
      ContainsRegex(
          "error  race  /src/app.py:12  graph1 of rank 0  \\(2 times\\).*in graph1 of rank 1"));
  EXPECT_THAT(checked.out, HasSubstr("2 errors and 0 warnings in 2 jobs"));
  EXPECT_EQ(Ask({"check", "app.py-2", also}).status, 0);
  EXPECT_EQ(Ask({"check", "app.py-2", also, "--server=unix:/nowhere"}).status, 1);
  EXPECT_EQ(Ask({"check", "app.py-graph1", also, "--json"}).Json()["reports"].size(), 2);
  EXPECT_EQ(Ask({"check", "none", also}).status, 2);

  RunningCli watch(
      {"watch", "--programs", "--state=running,faulted", "--count=2", "--server", address_, also});
  ASSERT_TRUE(Eventually(
      [&] { return absl::StrContains(watch.OutSoFar(), "programs/app.py-2  running"); }));
  stranger.End("signal: 11");
  EXPECT_TRUE(Eventually([&] {
    return absl::StrContains(Ask({"watch", "--programs", "--count=1", also}).out, "SIGSEGV");
  }));
  EXPECT_EQ(watch.Wait().status, 0);
  EXPECT_EQ(Ask({"watch", "--count=1", "--json", also}).Json()["graphs"].size(), 3);
}

TEST_F(Live, AnUploadedRecordingIsAProgramWithAllItsGraphs) {
  const std::string path = folder_.Write("a.jsonl", RecordingOf({{}, {.batch = 2}}));
  EXPECT_EQ(Ask({"upload", path, "--name=v1", "--json"}).Json()["resource_name"], "archive/v1");
  EXPECT_EQ(Ask({"show", "v1", "--json"}).Json()["graphs"].size(), 2);
  EXPECT_THAT(Ask({"profile", "v1#graph2"}).out, HasSubstr("`graph2` (size 2)"));
  EXPECT_EQ(Ask({"diff", path, "v1", "--json"}).Json()["graphs"].size(), 2);
  EXPECT_EQ(Ask({"delete", "v1"}).status, 0);
  EXPECT_THAT(Ask({"list", "--programs"}).out, HasSubstr("No programs"));

  const nlohmann::json nameless = Ask({"upload", path, "--json"}).Json();
  EXPECT_THAT(nameless["resource_name"].get<std::string>(), testing::StartsWith("archive/graph"));
  EXPECT_EQ(Ask({"list", "--json"}).Json()["graphs"].size(), 1);
  EXPECT_EQ(Ask({"delete", nameless["programs"][0]["resource_name"]}).status, 0);
}

class LiveProbe : public Live {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(program_))
      GTEST_SKIP() << "this build has no recorder, or no headers of CUDA 13";
  }

  const std::string program_ = ProgramPath("../share/stand_in/stand_in_program");
};

TEST_F(LiveProbe, AProfileIsTakenWhileItRunsAndIsKept) {
  RunningCli recorder(Record({"--allow-profile", "--", program_, "serves", stop_}));
  ASSERT_TRUE(ListsAs("RUNNING", 10));
  for (const int launches : {5, 3}) {
    const Outcome timed =
        Ask({"profile", "stand_in_program", "--launches", absl::StrCat(launches), "--json"});
    EXPECT_EQ(timed.Json()["profile"]["launches"], launches) << timed.out;
  }
  folder_.Write("stop", "");
  EXPECT_THAT(recorder.Wait().err, testing::Not(HasSubstr("warning:")));
  EXPECT_THAT(Ask({"profile", "stand_in_program"}).out,
              ContainsRegex("Saved timings.*the median of 3"));
  EXPECT_THAT(Cli({"profile", folder_.path() / "recording.jsonl"}).out,
              HasSubstr("the median of 3"));
}

TEST_F(LiveProbe, AProgramIsProfiledOnlyIfItAllowsThat) {
  RunningCli recorder(Record({"--", program_, "serves", stop_}));
  ASSERT_TRUE(ListsAs("RUNNING", 1));
  EXPECT_THAT(Ask({"profile", "stand_in_program-graph1"}).err, HasSubstr("--allow-profile"));
  EXPECT_EQ(
      daemon_->client->GetProgram("stand_in_program")->detail().processes(0).devices(0).uuid(),
      "GPU-11111111-1111-1111-1111-111111111111");
  folder_.Write("stop", "");
  recorder.Wait();
}

TEST_F(LiveProbe, TheRankThatStallsIsNamed) {
  RunningCli recorder(
      Record({"--", "sh", "-c",
              R"(RANK=0 "$0" rank_of_job goes "$1" & RANK=1 "$0" rank_of_job stalls "$1"; wait)",
              program_, stop_}));
  std::string text;
  EXPECT_TRUE(Eventually([&] {
    text = Ask({"check"}).out;
    return absl::StrContains(text, "Rank 1 is behind, at 3 launches where rank 0 is at 4") &&
           absl::StrContains(text, "waiting for the device");
  }));
  EXPECT_THAT(text, ContainsRegex(
                        "\n0 +[0-9]+ +4 +launch 1 of graph[^\n]* waiting for the device for[^\n]*\n"
                        "1 +[0-9]+ +3 +launch 3 of graph[^\n]* past that launch\n"));
  folder_.Write("stop", "");
  recorder.Wait();
  EXPECT_THAT(Cli({"check", folder_.path() / "recording.jsonl"}).out,
              HasSubstr("Rank 1 is behind"));
}

class LiveOnGpu : public Live {
 protected:
  void SetUp() override {
    if (!HostHasGpu() || std::system("python3 -c 'import torch' 2> /dev/null") != 0)
      GTEST_SKIP() << "It needs a GPU and PyTorch.";
  }
};

TEST_F(LiveOnGpu, AServerIsProfiledAndCheckedWhileItRunsAndOutlivesTheDaemon) {
  RunningCli recorder(
      Record({"--allow-profile", "--", "python3", DataPath("programs/models.py"), "long_server"}));
  ASSERT_TRUE(ListsAs("RUNNING", 1));
  EXPECT_EQ(Ask({"profile", "models.py", "--launches=5", "--json"}).Json()["profile"]["launches"],
            5);
  ASSERT_TRUE(Lists([](const nlohmann::json& one) { return one["errors"] == 1; }));
  EXPECT_THAT(Ask({"check", "models.py"}).out,
              ContainsRegex("stale-pointer  [^ ]*models.py:181.*freed at models.py:184"));
  ExpectAlertIfThereIsPrometheus();
  StartDaemon();
  EXPECT_TRUE(ListsAs("RUNNING", 100));
  EXPECT_EQ(recorder.Wait().status, 0);
  EXPECT_TRUE(ListsAs("ENDED", 400));
  if (!HasPrometheus()) GTEST_SKIP() << "Without prometheus, the alert was not seen.";
}

TEST_F(LiveOnGpu, TheRankThatStallsUnderTorchrunIsNamed) {
  RunningCli recorder(Record({"--", "env", "TMPDIR=" + folder_.path().string(), "python3", "-m",
                              "torch.distributed.run", "--standalone", "--nproc-per-node=2",
                              DataPath("programs/stalled_rank.py"), stop_}));
  EXPECT_TRUE(ListsAs("RUNNING", 21));
  EXPECT_TRUE(Eventually([&] {
    return absl::StrContains(Ask({"check"}).out,
                             "Rank 1 is behind, at 10 launches where rank 0 is at 11");
  }));
  folder_.Write("stop", "");
  EXPECT_EQ(recorder.Wait().status, 0);
}

}  // namespace
}  // namespace gpugraph::test
