// What must hold whatever the input. A broken promise aborts, which is how a fuzzer learns of it.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "gpugraph/v1/archive_service.pb.h"

namespace gpugraph::test {

void Promise(bool kept, absl::string_view promise, absl::string_view evidence = "");

// Returns `status.ok()`. A refusal must blame the input, in words that can go on the wire.
bool Passed(const absl::Status& status);

// What was accepted can be stored, and gets through the analyses.
void PromiseUsable(const v1::Snapshot& snapshot, const v1::Timeline& timeline = {});

// The contents of a folder's files, but for large ones, which would slow a fuzzer down.
std::vector<std::string> SmallFilesIn(const std::filesystem::path& folder);

}  // namespace gpugraph::test
