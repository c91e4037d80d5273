// The buffers that --print names.
#pragma once

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/report/output.h"
#include "client/cpp/client.h"

namespace gpugraph::cli {

struct PrintedRange {
  std::string text;  // as it was typed
  std::string buffer;
  uint64_t begin = 0;
  uint64_t end = 0;
};

// Refuses, before anything runs, what could not be printed afterwards. Drops repeats.
absl::StatusOr<std::vector<PrintedRange>> ResolvePrints(const std::vector<std::string>& texts,
                                                        const v1::GraphSpec& spec);

// Sets `buffers` and prints their values.
absl::Status ReportBuffers(const std::vector<PrintedRange>& ranges, const client::Context& context,
                           Output& output);

}  // namespace gpugraph::cli
