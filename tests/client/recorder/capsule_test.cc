// `record --capsule`, with the real probe in a program whose driver is a stand-in.
#include <gmock/gmock.h>

#include "core/base/capsule_file.h"
#include "core/base/checksum.h"
#include "tests/client/cli/program.h"
#include "tests/support/status.h"

namespace gpugraph::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class SavingCapsules : public testing::Test {
 protected:
  void SetUp() override {
    if (!exists(program_)) GTEST_SKIP() << "this build has no recorder, or no headers of CUDA 13";
  }

  Outcome Record(const std::string& scenario, std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"record", "-o", "/dev/null"});
    flags.insert(flags.end(), {"--", program_, scenario});
    return Cli(std::move(flags));
  }
  // The program must go on as it does without a capsule.
  std::string Save(const std::string& scenario, std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(), {"--capsule", path_});
    const Outcome plain = Record(scenario, {});
    const Outcome saving = Record(scenario, flags);
    EXPECT_EQ(saving.out, plain.out);
    EXPECT_EQ(saving.status, plain.status);
    return saving.err;
  }
  v1::Capsule Index() const { return CapsuleFile::Open(path_).value().index(); }

  const std::filesystem::path program_ = ProgramPath("../share/stand_in/stand_in_program");
  const TempDir folder_;
  std::string path_ = folder_.path() / "c";
};

TEST_F(SavingCapsules, TheChosenLaunchHasItsArgumentsItsCodeAndTheMemoryThatItCanReach) {
  EXPECT_THAT(Save("two_graphs", {"--capsule-graph=Graph2", "--capsule-launch=3"}),
              HasSubstr("Saved launch 3 of graph2"));
  EXPECT_EQ(std::filesystem::status(path_).permissions(), std::filesystem::perms(0600));
  const v1::Capsule index = Index();
  ASSERT_EQ(index.nodes_size(), 2);
  EXPECT_EQ(index.nodes(1).arguments(1), std::string("\x14\0\0\0", 4));
  EXPECT_THAT(index.snapshot().nodes(1).location().file(), testing::EndsWith("scenario.cc"));
  EXPECT_EQ(index.modules_size(), 1);

  ASSERT_EQ(index.regions_size(), 3);
  EXPECT_EQ(index.regions(0).variable(), "counter");
  const v1::CapsuleRegion& more = index.regions(2);
  EXPECT_TRUE(index.regions(1).movable());
  EXPECT_FALSE(more.movable());
  const auto checksum_with = [&](uint64_t first) {
    const uint64_t x[32] = {first, more.address()};
    return Checksum(reinterpret_cast<const char*>(x), sizeof(x));
  };
  EXPECT_EQ(index.regions(1).start_checksum(), checksum_with(61));
  EXPECT_EQ(index.regions(1).end_checksum(), checksum_with(91));
  EXPECT_THAT(index.doubts(), testing::Contains(HasSubstr("leaves out 256 B in 1 allocation")));

  EXPECT_THAT(Cli({"replay", path_, "--device=cpu"}).err, HasSubstr("compute capability 9.0"));
  Save("two_graphs", {"--capsule-whole"});
  EXPECT_EQ(Index().snapshot().info().name(), "graph1");
  EXPECT_EQ(Index().regions_size(), 4);
}

TEST_F(SavingCapsules, OneOfCopiesEndsInADaemonAsInItsProgram) {
  Save("copies_alone");
  const nlohmann::json replay = Cli({"replay", path_, "--device=cpu", "--json"}).Json();
  EXPECT_EQ(replay["matches"], true) << replay;
  EXPECT_EQ(replay["compared_regions"], 4);
}

TEST_F(SavingCapsules, AFaultGivesTheCommandThatSavesItsLaunch) {
  EXPECT_THAT(Record("third_launch_faults", {}).err,
              HasSubstr("--capsule-graph graph1 --capsule-launch 3 -- " + program_.string()));
  EXPECT_THAT(Save("third_launch_faults", {"--capsule-launch=3"}),
              HasSubstr("this launch faulted"));
  EXPECT_EQ(Index().fault(), "CUDA_ERROR_ILLEGAL_ADDRESS");
  EXPECT_EQ(Index().nodes(0).arguments(1), std::string("\xbc\2\0\0", 4));  // as it was updated
}

TEST_F(SavingCapsules, WhatCannotBeSavedIsToldAndCostsNoOlderCapsule) {
  folder_.Write("c", "older");
  EXPECT_THAT(Save("host_node"), AllOf(HasSubstr("warning: No capsule was saved of launch 1"),
                                       HasSubstr("at capsules.cc:"), HasSubstr("is a host node")));
  EXPECT_THAT(Save("two_graphs", {"--capsule-launch=9"}), HasSubstr("no graph had a 9th launch"));
  EXPECT_EQ(TextOf(path_), "older");
  EXPECT_EQ(std::ranges::distance(std::filesystem::directory_iterator(folder_.path())), 1);
  path_ = "/dev/full";
  EXPECT_THAT(Save("two_graphs"), HasSubstr("No space left on device"));
  const Outcome mistaken = Record("two_graphs", {"--capsule", folder_.path() / "no/folder"});
  EXPECT_EQ(mistaken.status, 2);
  EXPECT_EQ(mistaken.out, "");
}

}  // namespace
}  // namespace gpugraph::test
