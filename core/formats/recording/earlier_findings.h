// What a recorded graph's earlier snapshots showed. Only its first revisions are measured, and an
// update can mend what has run by then, so the latest snapshot does not tell all.
#pragma once

#include <cstdint>

#include "gpugraph/v1/finding.pb.h"

namespace gpugraph {

// The errors and warnings of `before` that `now` lacks. `revision` is that of `before`, or 0 if
// `now` is about the same one: then it rests on more evidence, and has withdrawn those warnings.
v1::CheckReport EarlierFindings(const v1::CheckReport& before, uint64_t revision,
                                const v1::CheckReport& now);

}  // namespace gpugraph
