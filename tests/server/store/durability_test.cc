// The archive through kills, full disks and damaged files.
#include <sqlite3.h>
#include <sys/resource.h>

#include <atomic>
#include <thread>

#include "core/base/file.h"
#include "tests/server/store/archive_daemon.h"

namespace gpugraph::test {
namespace {

class ArchiveOnDisk : public testing::Test {
 protected:
  std::filesystem::path File() const { return state_.path() / "archive.sqlite"; }
  std::string Bytes() const { return ReadFile(File(), 64 << 20).value(); }

  // The large one fills the end of the file.
  void Fill() const {
    const ArchiveDaemon daemon(state_);
    ASSERT_OK(daemon.Upload("small"));
    ASSERT_OK(daemon.Upload("large", SavedRace(100'000)));
  }

  // The daemon must start, run graphs, say what is wrong, and leave the file alone.
  void ExpectRefusal(absl::StatusCode code, const std::string& text) const {
    const std::string before = Bytes();
    const ArchiveDaemon daemon(state_);
    EXPECT_THAT(daemon.Upload("more"), FailsWith(code, text));
    EXPECT_THAT(daemon.client->Summary("archive/large"), FailsWith(code, text));
    EXPECT_THAT(daemon.Run(kCopyThenFault), FailsWith(kAborted, "faulted"));
    EXPECT_OK(daemon.Run(kRacingGraph));
    EXPECT_OK(daemon.client->ListGraphs());
    EXPECT_TRUE(Bytes() == before);
  }

  void Sql(const char* statement) const {
    sqlite3* database = nullptr;
    EXPECT_EQ(sqlite3_open(File().c_str(), &database), SQLITE_OK);
    EXPECT_EQ(sqlite3_exec(database, statement, nullptr, nullptr, nullptr), SQLITE_OK);
    sqlite3_close(database);
  }

  const TempDir state_;
};

TEST_F(ArchiveOnDisk, WhatWasAcknowledgedSurvivesAKillAmidUploads) {
  std::vector<std::string> acknowledged;
  const v1::SavedSnapshot saved = SavedRace(50'000);
  for (int round = 0; round < 5; ++round) {
    const ArchiveDaemon daemon(state_);
    std::atomic<int> count = 0;
    const std::jthread uploader([&] {
      for (auto entry = daemon.Upload("", saved); entry.ok(); entry = daemon.Upload("", saved)) {
        acknowledged.push_back(entry->name());
        ++count;
      }
    });
    EXPECT_TRUE(Eventually([&] { return count > round; }));
    daemon.Kill();
  }
  const ArchiveDaemon daemon(state_);
  EXPECT_THAT(daemon.Names(), testing::IsSupersetOf(acknowledged));
  for (const std::string& name : daemon.Names()) EXPECT_OK(daemon.client->Summary(name));
}

TEST_F(ArchiveOnDisk, ADeletionSurvivesAKill) {
  Fill();
  const ArchiveDaemon daemon(state_);
  ASSERT_OK(daemon.Delete("archive/large"));
  daemon.Kill();
  EXPECT_THAT(ArchiveDaemon(state_).Names(), testing::ElementsAre("archive/small"));
}

TEST_F(ArchiveOnDisk, IsForOneDaemonAndItsOwner) {
  const ArchiveDaemon daemon(state_);
  EXPECT_FALSE(client::PrivateDaemon::Start({"--state-dir", state_.path()}).ok());
  EXPECT_OK(daemon.Upload("mine"));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(File()).permissions(), perms::owner_read | perms::owner_write);
}

TEST_F(ArchiveOnDisk, AFullDiskLosesNothingAndPasses) {
  Fill();
  const ArchiveDaemon daemon(state_);
  ASSERT_OK_AND_ASSIGN(const auto context, daemon.client->CreateContext({.device = "cpu"}));
  ASSERT_OK_AND_ASSIGN(const auto graph, context.CreateGraph(Yaml(kRacingGraph)));
  const std::string before = Bytes();
  const rlimit no_growth = {.rlim_cur = before.size(), .rlim_max = RLIM_INFINITY};
  ASSERT_EQ(prlimit(daemon.process->pid(), RLIMIT_FSIZE, &no_growth, nullptr), 0);

  const v1::SavedSnapshot more = SavedRace(50'000);
  EXPECT_THAT(daemon.Upload("more", more), FailsWith(kResourceExhausted, "its disk is full"));
  EXPECT_OK(graph.Launch());
  EXPECT_OK(daemon.client->Snapshot("large"));
  EXPECT_TRUE(Bytes() == before);
  EXPECT_OK(daemon.Delete("archive/large"));
  EXPECT_OK(daemon.Upload("more", more));
}

TEST_F(ArchiveOnDisk, ATruncatedFileIsLeftAlone) {
  Fill();
  std::filesystem::resize_file(File(), Bytes().size() / 2);
  ExpectRefusal(kDataLoss, "is damaged");
}

TEST_F(ArchiveOnDisk, AFileWithAWipedPageIsLeftAlone) {
  Fill();
  ASSERT_OK(WriteFile(File(), Bytes().replace(10 * 4096, 4096, 4096, '\xff')));
  ExpectRefusal(kDataLoss, "is damaged");
  EXPECT_OK(ArchiveDaemon(state_).client->Snapshot("small"));
}

TEST_F(ArchiveOnDisk, AFlippedBitCostsOnlyItsSnapshot) {
  Fill();
  std::string bytes = Bytes();
  bytes[10 * 4096 + 2000] ^= 1;
  ASSERT_OK(WriteFile(File(), bytes));
  const ArchiveDaemon daemon(state_);
  EXPECT_THAT(daemon.client->Summary("large"), FailsWith(kDataLoss, "`archive/large` was damaged"));
  EXPECT_OK(daemon.client->Summary("small"));
  EXPECT_OK(daemon.Delete("archive/large"));
}

TEST_F(ArchiveOnDisk, ASnapshotOfAnotherVersionIsRefused) {
  v1::SavedSnapshot saved = SavedRace();
  saved.set_gpugraph_snapshot_version(2);
  EXPECT_THAT(ArchiveDaemon(state_).Upload("", saved), FailsWith(kInvalidArgument, "version"));
}

TEST_F(ArchiveOnDisk, ANewerOrForeignFileIsLeftAlone) {
  Fill();
  Sql("PRAGMA user_version = 2");
  ExpectRefusal(kFailedPrecondition, "has version 2");
  Sql("PRAGMA application_id = 0");
  ExpectRefusal(kFailedPrecondition, "another program's");
}

TEST_F(ArchiveOnDisk, StartsAfreshOnceAFileThatIsNoDatabaseIsMovedAway) {
  state_.Write("archive.sqlite", std::string(5000, 'x'));
  const ArchiveDaemon daemon(state_);
  EXPECT_THAT(daemon.client->ListGraphs("archive"), FailsWith(kDataLoss, "is damaged"));
  std::filesystem::rename(File(), state_.path() / "damaged");
  EXPECT_OK(daemon.Upload("fresh"));
}

}  // namespace
}  // namespace gpugraph::test
