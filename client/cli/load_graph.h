// A GRAPH argument as a snapshot: a graph file, a DOT dump, or a name on the server.
#pragma once

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "client/cli/json.h"
#include "client/cli/servers.h"
#include "core/formats/graph_file/graph_file.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::cli {

struct LoadedGraph {
  // For a graph file, its plan.
  v1::Snapshot snapshot;
  // Only for a graph file.
  std::optional<GraphFile> file;
  // Only for a graph on the server.
  std::string resource_name;
};

// A file of that name comes before a graph on the server, and needs no daemon.
absl::StatusOr<LoadedGraph> LoadGraph(const std::string& argument, Servers& servers);

// Refuses to let a command write its `output` over the file that it reads.
absl::Status CheckNotTheInput(const std::string& output, const std::string& input);

// Its `summary`, and its `resource_name` if it has one.
JsonObject GraphJson(const LoadedGraph& graph);
// A paragraph that warns of a stale snapshot, or else nothing.
std::string StaleText(const LoadedGraph& graph);

// The steps of LoadGraph, for a command that takes only a graph file and changes it first.
absl::StatusOr<GraphFile> LoadGraphFile(const std::string& path);
absl::StatusOr<v1::Snapshot> PlanFile(const GraphFile& file);

}  // namespace gpugraph::cli
