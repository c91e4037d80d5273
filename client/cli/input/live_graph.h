// A GRAPH argument as a graph on a device, where it can be timed.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/input/load_graph.h"
#include "client/cli/input/servers.h"
#include "client/cli/report/output.h"
#include "client/cpp/client.h"

namespace gpugraph::cli {

// Neither handle owns its thing.
struct LiveGraph {
  client::Context context;
  client::Graph graph;
};

// Builds a graph file on `device`, or opens a graph that is live on the server.
absl::StatusOr<LiveGraph> MakeLive(const LoadedGraph& loaded, const std::string& device,
                                   Servers& servers, Output& output);

}  // namespace gpugraph::cli
