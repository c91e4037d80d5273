// Puts a difference into names, values and words.
#pragma once

#include "core/analysis/diff/differences.h"
#include "gpugraph/v1/diff.pb.h"

namespace gpugraph::diff {

v1::Change Describe(const Difference& difference, const Side& before, const Side& after,
                    const Matching& matching);

}  // namespace gpugraph::diff
