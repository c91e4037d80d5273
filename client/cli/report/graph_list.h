// What `list`, `watch` and `upload` share: the flags that filter graphs, and how a graph appears.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/input/usage.h"
#include "client/cli/report/json.h"
#include "client/cli/report/output.h"
#include "core/base/resource_name.h"
#include "gpugraph/v1/diagnostic_service.pb.h"

namespace gpugraph::cli {

inline constexpr absl::string_view kArchiveParent = "archive";

// They fill in the request's `parent` and `filter`.
std::vector<Flag> FilterFlags(v1::ListGraphsRequest& request);

// For a Graph or a Context. `name` is the short one, as people type it.
template <typename Resource>
Json ResourceJson(const std::string& server, const Resource& resource) {
  return JsonObject()
      .Set("server", server)
      .SetFields(resource)
      .Set("name", ShortName(resource.name()))
      .Set("resource_name", resource.name());
}

// A list without the archive's entries is bad news.
void ReportArchiveProblem(const std::string& server, const std::string& problem, Output& output);

// "ready", "timed out", "uploaded" or "faulted, archived".
std::string StateWords(const v1::Graph& graph);
// The 50th, 95th and 99th percentiles, which are empty before the first launch.
std::vector<std::string> LatencyCells(const v1::Graph& graph);
// Empty unless it is in the archive.
std::string ExpiryText(const v1::Graph& graph);

}  // namespace gpugraph::cli
