// A snapshot in a file, as protobuf's JSON, and the check that makes one safe to analyse.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "gpugraph/v1/archive_service.pb.h"

namespace gpugraph {

inline constexpr uint32_t kSavedSnapshotVersion = 1;

// Tells it from a graph file, which may be JSON too, and from a dump.
bool LooksLikeSavedSnapshot(absl::string_view text);
// What it returns has passed CheckSavedSnapshot. Errors start with `file`.
absl::StatusOr<v1::SavedSnapshot> ReadSavedSnapshot(absl::string_view text, absl::string_view file);
// A version of 0 is written as kSavedSnapshotVersion.
std::string SavedSnapshotText(const v1::SavedSnapshot& saved);

// Refuses what breaks an invariant that the analyses trust, or a limit. Detail::kField is a path
// into `saved`. What the checks can find, such as a cycle, passes.
absl::Status CheckSavedSnapshot(const v1::SavedSnapshot& saved);

// Removes what a daemon with --expose-addresses adds.
void ClearAddresses(v1::Snapshot& snapshot);

}  // namespace gpugraph
