// gpugraph replay, and the other commands on a capsule.
#include <cstring>

#include "tests/client/cli/program.h"
#include "tests/support/daemon/daemon.h"
#include "tests/support/daemon/made_capsule.h"

namespace gpugraph::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class ReplayCommand : public testing::Test {
 protected:
  std::string Save(const MadeCapsule& made) const { return folder_.Write("c", made.FileBytes()); }
  static Outcome Replay(std::vector<std::string> words) {
    words.insert(words.begin(), {"replay", "--device=cpu"});
    return Cli(std::move(words));
  }

  const TempDir folder_;
};

TEST_F(ReplayCommand, SaysThatMemoryMatchesAndFindsTheNanOnlyWhenAsked) {
  const std::string path = Save(MadeCapsule::OfRun(kMakesNan));
  const Outcome plain = Replay({path, "--twice"});
  EXPECT_EQ(plain.status, 0) << plain.err;
  EXPECT_THAT(plain.out, AllOf(HasSubstr("Memory ended as in the program, in 5 regions."),
                               HasSubstr("the same bits each time")));
  const Outcome searched = Replay({path, "--find-nan", "--json"});
  EXPECT_EQ(searched.status, 1);
  EXPECT_EQ(searched.Json()["matches"], true);
  EXPECT_EQ(searched.Json()["findings"][0]["nodes"][0], "bad");
  EXPECT_THAT(Cli({"show", path}).out, HasSubstr("grow"));
  EXPECT_THAT(Cli({"profile", path, "--device=cpu"}).out, HasSubstr("g.yaml:10"));
  EXPECT_THAT(Cli({"run", path}).err, HasSubstr("`gpugraph replay` runs it"));
}

// Never change these files: a new version of the format gets a new folder.
TEST_F(ReplayCommand, CapsulesOfVersion1OpenWhole) {
  const Outcome every = Replay({DataPath("formats/capsule_v1/every_part.capsule")});
  EXPECT_EQ(every.status, 0) << every.err;
  EXPECT_THAT(every.out, HasSubstr("Memory ended as in the program, in 5 regions."));
  EXPECT_THAT(Replay({DataPath("formats/capsule_v1/nan.capsule"), "--find-nan"}).out,
              HasSubstr("`bad` is the first node"));
  const std::string real = DataPath("formats/capsule_v1/loop_sm90.capsule");
  EXPECT_THAT(Cli({"show", real}).out, HasSubstr("Descend_1"));
  EXPECT_THAT(Replay({real}).err, HasSubstr("machine code for compute capability 9.0"));
}

TEST_F(ReplayCommand, ComparesTwoServers) {
  const Daemon one;
  const Daemon other;
  const Outcome run = Replay({Save(MadeCapsule::OfRun(kMakesNan)), "--server",
                              one.process->address(), "--server", other.process->address()});
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.out, AllOf(HasSubstr(one.process->address()), HasSubstr(other.process->address()),
                             HasSubstr("the same bits on both devices")));
  EXPECT_THAT(*other.client->ListGraphs(), testing::IsEmpty());
}

TEST_F(ReplayCommand, AKeptOneIsAGraphLikeAnyOther) {
  const Daemon daemon;
  const std::string server = "--server=" + daemon.process->address();
  const std::string name = Replay({Save(MadeCapsule::OfRun(kMakesNan)), "--keep", "--json", server})
                               .Json()["resource_name"];
  EXPECT_EQ(Cli({"check", name, server}).status, 0);
  EXPECT_THAT(Cli({"profile", name, "--by=kernel", server}).out, HasSubstr("scale"));
  EXPECT_EQ(Cli({"replay", name, "--find-nan", "--trail", "--reset", server}).status, 1);
  EXPECT_THAT(Cli({"check", name, server}).out, HasSubstr("error  first-nan"));
  const auto context = daemon.client->OpenContext(name.substr(0, name.find("/graphs")));
  EXPECT_THAT(*context->Read<float>("loss"), testing::ElementsAre(0));
}

TEST_F(ReplayCommand, NamesTheNodeOfAFaultThatTheProgramDidNotHave) {
  MadeCapsule made = MadeCapsule::OfRun(
      absl::StrCat(kMakesNan, "\n  - {name: crash, kernel: {function: fault}, after: [total]}"));
  made.index.clear_unfinished();
  const Outcome run = Replay({Save(made)});
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.out, AllOf(HasSubstr("`crash` in `g` faulted"), HasSubstr("ended well")));
}

TEST_F(ReplayCommand, SavesANodesInputsAndOutputs) {
  const std::filesystem::path to = folder_.path() / "node";
  const Outcome run = Replay({Save(MadeCapsule::OfRun(kMakesNan)), "--node=flip", "--save", to});
  ASSERT_EQ(run.status, 0) << run.err;
  const auto first_of = [&](const char* name) {
    const std::string bytes = TextOf(to / name);
    EXPECT_THAT(bytes,
                AllOf(testing::StartsWith("\x93NUMPY"), testing::SizeIs(128 + 16),
                      HasSubstr("{'descr': '<f4', 'fortran_order': False, 'shape': (4,), }")));
    float value = 0;
    std::memcpy(&value, bytes.data() + 128, sizeof(value));
    return value;
  };
  EXPECT_EQ(first_of("in1.npy"), 2);
  EXPECT_EQ(first_of("out1.npy"), -2);
  EXPECT_EQ(status(to / "in1.npy").permissions(), std::filesystem::perms(0600));
}

TEST_F(ReplayCommand, RunsInAPlainProcess) {
  const std::string path = Save(MadeCapsule::OfRun(kMakesNan));
  const Outcome whole = Replay({path, "--in-process"});
  EXPECT_EQ(whole.status, 0) << whole.err;
  EXPECT_THAT(whole.out, HasSubstr("Memory ended as in the program"));
  EXPECT_THAT(Replay({path, "--in-process", "--node=bad"}).out, HasSubstr("after 3 earlier runs"));
  EXPECT_THAT(Replay({path, "--in-process", "--node=grew"}).err, HasSubstr("Did you mean `grow`?"));
}

TEST_F(ReplayCommand, RefusesAFileThatIsCutOrChangedAnywhere) {
  const std::string whole = MadeCapsule::OfRun(kMakesNan).FileBytes();
  for (size_t at = 0; at < whole.size(); at += at < 60 ? 9 : whole.size() / 8) {
    std::string changed = whole;
    changed[at] ^= 0x40;
    for (const std::string& bytes : {whole.substr(0, at), changed}) {
      const Outcome run = Replay({folder_.Write("c", bytes)});
      EXPECT_EQ(run.status, 2) << at << run.err;
      EXPECT_THAT(run.err, HasSubstr("apsule"));
    }
  }
}

}  // namespace
}  // namespace gpugraph::test
