// Files that version 0.1 wrote or read, which every later version must open. Never change them:
// a new version of a format gets a new folder.
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include "core/base/file.h"
#include "core/formats/graph_file/graph_file.h"
#include "core/formats/recording/recording_file.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"
#include "tests/support/daemon/daemon.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

std::string SampleText(const std::string& name) {
  return ReadFile(DataPath("formats/v1/" + name), 1 << 20).value();
}

// By protobuf's own parser, which refuses a field that the API has lost.
template <typename Message>
Message SampleMessage(const std::string& name) {
  Message message;
  const auto parsed = google::protobuf::util::JsonStringToMessage(SampleText(name), &message);
  EXPECT_TRUE(parsed.ok()) << parsed.ToString();
  return message;
}

std::string Differences(const google::protobuf::Message& stored,
                        const google::protobuf::Message& read) {
  std::string report;
  google::protobuf::util::MessageDifferencer differencer;
  differencer.ReportDifferencesToString(&report);
  differencer.Compare(stored, read);
  return report;
}

TEST(Version1, AGraphFileMeansWhatItDid) {
  ASSERT_OK_AND_ASSIGN(const GraphFile file,
                       ParseGraphFile(SampleText("graph.yaml"), "graph.yaml"));
  EXPECT_EQ(Differences(SampleMessage<v1::GraphSpec>("graph.spec.json"), file.spec), "");
}

TEST(Version1, ASavedSnapshotOpensWhole) {
  ASSERT_OK_AND_ASSIGN(const auto saved, ReadSavedSnapshot(SampleText("snapshot.json"), "sample"));
  EXPECT_EQ(saved.snapshot().nodes_size(), 21);
  EXPECT_EQ(saved.timeline().launches_size(), 2);
  EXPECT_EQ(Differences(SampleMessage<v1::SavedSnapshot>("snapshot.json"), saved), "");
}

// Of a program whose update was refused.
TEST(Version1, ARecordingOpensWhole) {
  ASSERT_OK_AND_ASSIGN(const auto file, ReadRecording(SampleText("recording.jsonl"), "sample"));
  EXPECT_FALSE(file.cut_short);
  ASSERT_OK_AND_ASSIGN(const auto first, file.recording.Extract("graph1@1"));
  ASSERT_OK_AND_ASSIGN(const auto last, file.recording.Extract(""));
  EXPECT_EQ(first.snapshot().nodes(1).kernel().args(1).scalar().real(), 1);
  EXPECT_EQ(last.snapshot().nodes(1).kernel().args(1).scalar().real(), 3);
  EXPECT_EQ(last.snapshot().nodes(1).location().file(), "programs.cu");
  EXPECT_EQ(last.snapshot().observations().launch_count(), 2);
  EXPECT_EQ(file.recording.Check().findings(0).code(), "update-failed");
  EXPECT_EQ(file.recording.processes().at(1).live_instances(), 1);
}

// It holds an upload of snapshot.json, and the post-mortem of a trail.
TEST(Version1, AStateDirectoryOpensWhole) {
  const TempDir state;
  state.Write("archive.sqlite", SampleText("state/archive.sqlite"));
  const Daemon daemon({"--state-dir", state.path(), "--archive-retention", "36500d"});
  ASSERT_OK_AND_ASSIGN(const auto entries, daemon.client->ListGraphs("archive"));
  ASSERT_EQ(entries.size(), 2);

  const auto uploaded = SampleMessage<v1::SavedSnapshot>("snapshot.json");
  ASSERT_OK_AND_ASSIGN(const auto snapshot, daemon.client->Snapshot("archive/sample"));
  EXPECT_EQ(Differences(uploaded.snapshot(), snapshot), "");
  ASSERT_OK_AND_ASSIGN(const auto profile, daemon.client->GetProfile("archive/sample", true));
  EXPECT_EQ(Differences(uploaded.timeline(), profile.timeline()), "");

  const v1::Graph& crash = entries[0];
  EXPECT_EQ(crash.context_state(), v1::CONTEXT_STATE_FAULTED);
  EXPECT_EQ(crash.archived().fault().node(), "bad");
  EXPECT_THAT(crash.archived().fault().finished(), testing::ElementsAre("before"));
  ASSERT_OK_AND_ASSIGN(const auto post_mortem, daemon.client->Snapshot(crash.name()));
  EXPECT_EQ(post_mortem.nodes_size(), 3);
  EXPECT_EQ(post_mortem.edges_size(), 2);
  EXPECT_EQ(NodeNamed(post_mortem, "never").kernel().function(), "scale");

  ASSERT_OK_AND_ASSIGN(const auto report, daemon.client->Check(crash.name()));
  EXPECT_EQ(report.findings(0).code(), "fault");
  EXPECT_THAT(report.findings(0).nodes(), testing::ElementsAre("bad"));
  EXPECT_OK(daemon.client->UploadSnapshot(uploaded, "again"));
}

}  // namespace
}  // namespace gpugraph::test
