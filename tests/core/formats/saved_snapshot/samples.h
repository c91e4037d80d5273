// Saved snapshots of every example and dump, each with a timeline.
#pragma once

#include <algorithm>
#include <filesystem>
#include <vector>

#include "core/formats/saved_snapshot/saved_snapshot.h"
#include "tests/core/analysis/graphs.h"
#include "tests/support/paths.h"

namespace gpugraph::test {

// Each node runs once, a microsecond after the one before.
inline v1::SavedSnapshot SavedWithTimeline(v1::Snapshot snapshot) {
  v1::SavedSnapshot saved;
  saved.set_gpugraph_snapshot_version(kSavedSnapshotVersion);
  v1::TimedLaunch& launch = *saved.mutable_timeline()->add_launches();
  for (const v1::SnapshotNode& node : snapshot.nodes()) {
    launch.add_node_ids(node.id());
    launch.add_start_nanos(node.position() * 1000);
    launch.add_duration_nanos(700);
  }
  *saved.mutable_snapshot() = std::move(snapshot);
  return saved;
}

inline std::vector<v1::SavedSnapshot> SavedSamples() {
  std::vector<std::filesystem::path> files;
  for (const auto& folder : {ExamplePath("graphs"), DataPath("dot")}) {
    files.insert(files.end(), std::filesystem::directory_iterator(folder), {});
  }
  std::ranges::sort(files, {}, &std::filesystem::path::filename);
  std::vector<v1::SavedSnapshot> samples;
  samples.reserve(files.size());
  for (const std::filesystem::path& file : files) {
    samples.push_back(
        SavedWithTimeline(file.extension() == ".dot" ? ImportFile(file) : PlanText(TextOf(file))));
  }
  return samples;
}

}  // namespace gpugraph::test
