// Finds what is wrong with a graph, or could be better, from its snapshot alone.
#pragma once

#include "gpugraph/v1/finding.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// Past this many findings of one code and severity, the rest are only counted.
inline constexpr int kMaxFindingsPerCode = 100;

// Runs every check. docs/findings.md describes the codes.
v1::CheckReport RunChecks(const v1::Snapshot& snapshot);

bool HasErrors(const v1::CheckReport& report);

}  // namespace gpugraph
