// What a recording's lines add up to.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "gpugraph/v1/archive_service.pb.h"
#include "gpugraph/v1/recording.pb.h"

namespace gpugraph {

class Recording {
 public:
  struct Graph {
    std::string name;
    // As of its latest revision. The report is that of every check, with the races of earlier ones.
    v1::Observations seen;
    uint64_t revision = 0;
    uint64_t node_count = 0;
    uint64_t edge_count = 0;
    std::map<uint64_t, v1::SavedSnapshot> revisions;
  };

  // Without the snapshots it is small, and Extract finds nothing.
  explicit Recording(bool keep_snapshots) : keep_snapshots_(keep_snapshots) {}

  // Refuses a snapshot that is not safe to analyse.
  absl::Status Add(v1::RecordingLine line);

  // In the order in which they were made.
  const std::vector<Graph>& graphs() const { return graphs_; }
  const std::map<uint32_t, v1::RecordedProcess>& processes() const { return processes_; }

  // The findings of all graphs. Of several, each message names its own.
  v1::CheckReport Check() const;
  // The first with an error, or else the one that ran the most nodes. Null if there is none.
  const Graph* MainGraph() const;
  // `which` is "graph2", "graph2@3" for a revision, or empty for the main graph.
  absl::StatusOr<v1::SavedSnapshot> Extract(absl::string_view which) const;

 private:
  absl::Status AddSnapshot(v1::RecordingLine line);

  bool keep_snapshots_;
  std::vector<Graph> graphs_;
  absl::flat_hash_map<std::string, size_t> indexes_;
  std::map<uint32_t, v1::RecordedProcess> processes_;
};

}  // namespace gpugraph
