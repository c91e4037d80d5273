// A fleet's GPUs counted by model and driver, so that the odd host stands out.
#pragma once

#include <vector>

#include "client/cli/input/fleet.h"
#include "client/cli/report/output.h"

namespace gpugraph::cli {

// Sets `groups` and prints their table, the rarest last. Hosts with no GPU are a group too.
void ReportGroups(const std::vector<Answer<v1::ListDevicesResponse>>& hosts, Output& output);

}  // namespace gpugraph::cli
