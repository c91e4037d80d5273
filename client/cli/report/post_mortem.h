// What a graph's last launch showed, which no check of its snapshot can.
#pragma once

#include <optional>

#include "absl/status/statusor.h"
#include "client/cli/report/json.h"
#include "client/cpp/client.h"
#include "gpugraph/v1/finding.pb.h"

namespace gpugraph::cli {

// The `fault` or `hang`, if a launch of this very graph ended its context.
absl::StatusOr<std::optional<v1::Finding>> LaunchFinding(const client::Client& client,
                                                         const v1::Graph& graph,
                                                         const v1::Snapshot& snapshot);

// Puts it first, and stops saying that only a launch would show it.
void AddLaunchFinding(const v1::Finding& finding, v1::CheckReport& report);

// The `fault` of --json, from a finding of a fault or a hang.
JsonObject FaultJson(const v1::Finding& finding);

}  // namespace gpugraph::cli
