// A recording, down to each graph that can be taken out of it.
#include <google/protobuf/util/json_util.h>

#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/file.h"
#include "core/formats/recording/recording_file.h"
#include "tests/fuzz/targets/promises.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/mutator.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

bool AcceptsRecording(absl::string_view text) {
  const absl::StatusOr<RecordingFile> file = ReadRecording(text, "r.jsonl");
  if (!Passed(file.status())) return false;
  const Recording& recording = file->recording;
  Promise(v1::CheckReport().ParseFromString(recording.Check().SerializeAsString()),
          "Findings survive the wire.");
  Passed(recording.Extract("").status());
  for (const Recording::Graph& graph : recording.graphs()) {
    const absl::StatusOr<v1::SavedSnapshot> saved = recording.Extract(graph.name);
    if (Passed(saved.status())) PromiseUsable(saved->snapshot(), saved->timeline());
  }
  return true;
}

std::vector<std::string> RecordingSeeds() {
  return {ReadFile(DataPath("formats/v1/recording.jsonl"), kMaxRecordingBytes).value()};
}

// Changes fields of one line, in its place or as a further line.
std::string MutateRecording(absl::string_view text, std::mt19937_64& random) {
  std::vector<std::string> lines = absl::StrSplit(text, '\n');
  std::string& chosen = lines[random() % lines.size()];
  v1::RecordingLine line;
  if (!google::protobuf::util::JsonStringToMessage(chosen, &line).ok()) line.Clear();
  Mutator mutator(random);
  for (int changes = 1 + random() % 4; changes > 0; --changes) mutator.Mutate(line);
  std::string changed = RecordingLineText(line);
  changed.pop_back();
  (random() % 8 == 0 ? lines.emplace_back() : chosen) = changed;
  return absl::StrJoin(lines, "\n");
}

}  // namespace

FuzzTarget RecordingTarget() { return {AcceptsRecording, RecordingSeeds, MutateRecording}; }

}  // namespace gpugraph::test
