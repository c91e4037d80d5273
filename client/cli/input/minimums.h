// What `select` and `run --select` share: the flags for a device's minimums, and the question.
#pragma once

#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/input/fleet.h"
#include "client/cli/input/usage.h"

namespace gpugraph::cli {

using Selections = std::vector<Answer<v1::SelectDeviceResponse>>;

std::vector<Flag> MinimumFlags(v1::Requirements& minimums);

absl::StatusOr<Selections> AskToSelect(const v1::Requirements& minimums, Servers& servers,
                                       Output& output);

// Sets `rejected` and `gpu_problems`, and prints them.
void ReportRejections(const Selections& answers, const Servers& servers, Output& output);

}  // namespace gpugraph::cli
