#include "tests/fuzz/targets/promises.h"

#include <cstdlib>
#include <iostream>

#include "core/analysis/checks/checks.h"
#include "core/analysis/diff/diff.h"
#include "core/analysis/profile/profile.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/formats/outline/outline.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"
#include "core/snapshot/summary.h"

namespace gpugraph::test {

void Promise(bool kept, absl::string_view promise, absl::string_view evidence) {
  if (kept) return;
  std::cerr << "Broken promise: " << promise << "\n" << PrintableLines(evidence) << "\n";
  std::abort();
}

bool Passed(const absl::Status& status) {
  if (status.ok()) return true;
  Promise(!absl::IsInternal(status) && !absl::IsUnknown(status), "A refusal blames the input.",
          status.ToString());
  Promise(!status.message().empty() && IsUtf8(status.message()), "A refusal is UTF-8 text.",
          status.message());
  return false;
}

void PromiseUsable(const v1::Snapshot& snapshot, const v1::Timeline& timeline) {
  v1::SavedSnapshot saved;
  saved.set_gpugraph_snapshot_version(kSavedSnapshotVersion);
  Promise(saved.mutable_snapshot()->ParseFromString(snapshot.SerializeAsString()),
          "A snapshot survives the wire.");
  const absl::Status storable = CheckSavedSnapshot(saved);
  Promise(storable.ok(), "A snapshot can be stored.", storable.ToString());

  Promise(std::cmp_equal(Summarize(snapshot).total_nodes(), snapshot.nodes_size()),
          "A summary counts every node.");
  Promise(v1::CheckReport().ParseFromString(RunChecks(snapshot).SerializeAsString()),
          "Findings survive the wire.");
  const v1::Diff diff = DiffSnapshots(snapshot, snapshot);
  Promise(diff.changes().empty(), "A graph equals itself.", DiffText(diff));
  const std::string text = OutlineText(snapshot) + ListingText(snapshot) +
                           ProfileText(ComputeProfile(snapshot, timeline));
  Promise(IsUtf8(text) && text.find('\x1b') == std::string::npos,
          "Text for a terminal is UTF-8, and cannot steer it.", text);
}

std::vector<std::string> SmallFilesIn(const std::filesystem::path& folder) {
  std::vector<std::string> contents;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (auto text = ReadFile(file, 32 << 10); text.ok()) contents.push_back(*std::move(text));
  }
  return contents;
}

}  // namespace gpugraph::test
