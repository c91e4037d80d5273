// What `gpugraph record` leaves alone, and on a GPU what it finds in real programs.
#include <gmock/gmock.h>

#include <csignal>
#include <ostream>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "core/device/device.h"
#include "tests/client/cli/program.h"
#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {
namespace {

using testing::HasSubstr;

class Record : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(ProgramPath("../lib/gpugraph/libgpugraph-recorder.so"))) {
      GTEST_SKIP() << "this build has no recorder";
    }
  }

  Outcome Shell(const std::string& script, const std::string& file = "") {
    return Cli({"record", "-o", file.empty() ? path_ : file, "--", "sh", "-c", script, "sh",
                "[1, 2]", "--json", "", "--"});
  }

  TempDir folder_;
  const std::string path_ = folder_.path() / "recording.jsonl";
};

TEST_F(Record, PassesOnArgumentsOutputAndStatus) {
  const Outcome outcome = Shell("printf '%s|' \"$@\"; echo oops >&2; exit 42");
  EXPECT_EQ(outcome.status, 42);
  EXPECT_EQ(outcome.out, "[1, 2]|--json||--|");
  EXPECT_THAT(outcome.err, testing::StartsWith("oops\ngpugraph: The program made no CUDA graph"));
  EXPECT_THAT(Cli({"show", path_}).err, HasSubstr("made no graph"));
}

TEST_F(Record, PassesOnSignalsBothWays) {
  EXPECT_EQ(Shell("kill -PIPE $$").status, 128 + SIGPIPE);
  EXPECT_EQ(Shell("kill -KILL $$").status, 128 + SIGKILL);
  RunningCli running({"record", "-o", path_, "--", "sh", "-c",
                      "trap 'exit 9' TERM; echo ready; for i in $(seq 600); do sleep 0.1; done"});
  ASSERT_TRUE(Eventually([&] { return running.OutSoFar() == "ready\n"; }));
  kill(running.pid(), SIGTERM);
  EXPECT_EQ(running.Wait().status, 9);
}

TEST_F(Record, AFullDiskCostsAWarningAndAMistakeRunsNothing) {
  const Outcome full = Shell("echo ran", "/dev/full");
  EXPECT_EQ(full.status, 0);
  EXPECT_EQ(full.out, "ran\n");
  EXPECT_THAT(full.err, HasSubstr("warning: The recording ends here: No space left"));
  const Outcome mistaken = Shell("echo ran", path_ + "/no/such/folder");
  EXPECT_EQ(mistaken.status, 2);
  EXPECT_EQ(mistaken.out, "");
  folder_.Write("recording.jsonl", "earlier");
  EXPECT_EQ(Cli({"record", "-o", path_, "--", "no-such-program"}).status, 2);
  EXPECT_EQ(TextOf(path_), "earlier");
}

TEST(RunWithAccesses, FindsWhatAKernelLeavesOutOfItsList) {
  const Outcome on_cpu = Cli({"run", Example("axpy"), "--accesses", "--device", "cpu"});
  EXPECT_THAT(on_cpu.err, HasSubstr("needs a context on a GPU"));
  if (!HostHasGpu()) GTEST_SKIP() << "no GPU";
  const Outcome wrong = Cli({"run", Example("undeclared"), "--accesses"});
  EXPECT_EQ(wrong.status, 1) << wrong.err;
  EXPECT_THAT(wrong.out, HasSubstr("`copy` writes y[2:4], which its node does not list"));
  const Outcome right = Cli({"run", Example("own_kernel"), "--accesses"});
  EXPECT_THAT(right.out, HasSubstr("Measured 1 kernel of yours.\n\nNo findings.")) << right.err;
}

struct RecordedCase {
  // A script of tests/data/programs or "native", its case, and then flags.
  std::string words;
  // The codes of the errors, and of the warnings that are meant.
  std::vector<std::string> codes;
  // Somewhere in the program's output, or in what `show --full` or `check` prints.
  std::vector<std::string> texts;
};

void PrintTo(const RecordedCase& one, std::ostream* out) { *out << one.words; }

class RecordOnGpu : public Record, public testing::WithParamInterface<RecordedCase> {};

TEST_P(RecordOnGpu, FindsWhatIsWrongAndNothingElse) {
  if (!HostHasGpu()) GTEST_SKIP() << "no GPU";
  const std::vector<std::string> words = absl::StrSplit(GetParam().words, ' ');
  const Daemon daemon;
  const std::string server = "--server=" + daemon.process->address();
  std::vector<std::string> command = {"record", "-o", path_, server};
  command.insert(command.end(), words.begin() + 2, words.end());
  if (words[0] == "native") {
    command.insert(command.end(),
                   {"--", DataPath("../native_programs").lexically_normal(), words[1]});
  } else {
    command.insert(command.end(), {"--", "env", "TMPDIR=" + folder_.path().string(),
                                   "XLA_PYTHON_CLIENT_PREALLOCATE=false", "python3", "-B",
                                   DataPath("programs/" + words[0] + ".py"), words[1]});
  }
  const Outcome run = Cli(command);
  if (absl::StrContains(run.err, "ModuleNotFoundError")) GTEST_SKIP() << run.err;

  const std::vector<std::string>& expected = GetParam().codes;
  std::vector<std::string> codes;
  for (const auto report = Cli({"check", path_, "--json"}).Json();
       const auto& one : report.at("findings")) {
    const bool listed = std::ranges::count(expected, one["code"].get<std::string>()) != 0;
    // A stale pointer may or may not fault.
    const bool follows =
        one["code"] == "fault" && std::ranges::count(expected, "stale-pointer") != 0;
    if (listed || (one["severity"] == "SEVERITY_ERROR" && !follows)) codes.push_back(one["code"]);
  }
  EXPECT_THAT(codes, testing::UnorderedElementsAreArray(expected)) << run.err;
  std::set<std::string> archived;
  for (const std::vector<v1::Graph> entries = daemon.client->ListGraphs("archive").value();
       const v1::Graph& entry : entries) {
    for (const auto report = Cli({"check", entry.name(), server, "--json"}).Json();
         const auto& one : report.at("findings")) {
      archived.insert(one["code"].get<std::string>());
    }
  }
  EXPECT_THAT(archived, testing::IsSupersetOf(std::set(expected.begin(), expected.end())));

  const std::string all =
      absl::StrCat(run.out, run.err, Cli({"show", path_}).out, Cli({"show", path_, "--full"}).out,
                   Cli({"check", path_, "--json"}).out, Cli({"profile", path_}).out);
  for (const std::string& text : GetParam().texts) {
    EXPECT_TRUE(absl::StrContains(all, text)) << text << " is not in\n" << run.out << run.err;
  }
}

std::vector<RecordedCase> RecordedCases() {
  std::vector<RecordedCase> cases = {
      {"programs late_join --accesses", {"race"}, {"\"width_bytes\": 1048576"}},
      {"programs freed_input",
       {"stale-pointer"},
       {"error  stale-pointer", "freed at programs.py:"}},
      {"programs recycled_input --pools", {"stale-pointer"}, {"14.0 7.0", "error  stale-pointer"}},
      {"programs sync_in_capture",
       {"capture-invalidated"},
       {"`cuStreamSynchronize` at programs.py:"}},
      {"programs sync_from_thread", {"capture-invalidated"}, {"Another thread", "\"meddle\""}},
      {"programs missed_capture", {"missed-capture"}, {"error  missed-capture"}},
      {"programs bad_index --trail", {"fault"}, {"_1` was running"}},
      {"more_programs children", {}, {"Recorded 2 graphs"}},
      {"more_programs killed", {}, {"\"launch_count\": 4"}},
      {"native bad_loop --trail", {"fault"}, {"`Add_4` was running"}},
      {"mistakes graph_per_shape", {"recaptured"}, {"12 graphs were made", "differ in size"}},
      {"mistakes break_per_layer", {"idle-device"}, {"after each of 32 graphs"}},
      {"mistakes pool_per_stream", {"pool-waste"}, {"captured on 6 streams"}},
      {"programs llama_decode --profile 2 --profile-skip 1", {}, {"the median of 2"}},
      {"native branches --accesses", {"race"}, {"\"width_bytes\": 16"}},
      {"native freed", {"stale-pointer"}, {"`memcpy_1` uses 64 B of pinned", "programs.cu:"}},
      {"native updates", {"update-failed"}, {"8\n", "another topology"}},
      {"native updates --trail", {"update-failed"}, {"8\n"}},
      {"native captures", {"unjoined-stream", "empty-graph", "pageable-copy"}, {}},
      {"native hang --trail --timeout 1s", {"hang"}, {"`Spin_1` was still running"}},
      {"native stall --trail --timeout 1s", {"hang"}, {"It ended after"}},
      {"native queue --trail --timeout 1s", {}, {"No error or warning"}},
      {"native fault_outside", {"fault"}, {"while no graph was seen to run", "programs.cu:"}},
  };
  const std::vector<RecordedCase> healthy = {
      {"programs resnet50", {}, {"\"launch_count\": 101", "resnet.py:"}},
      {"programs llama_decode", {}, {" x 4", "modeling_llama.py:"}},
      {"programs jax_mlp", {}, {"\"launch_count\": 5"}},
      {"programs two_streams", {}, {}},
      {"more_programs cupy_graph", {}, {"\"launch_count\": 10", "NVTX range   step"}},
      {"more_programs compiled", {}, {"Recorded 2 graphs"}},
      {"native loop", {}, {"5\n", "while_3", "programs.cu:"}},
  };
  for (const char* mode : {"", " --accesses --pools", " --trail", " --profile 3"}) {
    for (RecordedCase one : healthy) {
      one.words += mode;
      if (absl::StrContains(mode, "profile")) one.texts.emplace_back("Saved timings");
      cases.push_back(one);
    }
  }
  return cases;
}

INSTANTIATE_TEST_SUITE_P(Cli, RecordOnGpu, testing::ValuesIn(RecordedCases()));

}  // namespace
}  // namespace gpugraph::test
