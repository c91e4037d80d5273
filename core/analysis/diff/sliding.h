// Decides which of several equal nodes in a row is the one without a partner.
#pragma once

#include "core/analysis/diff/matching.h"
#include "core/analysis/diff/side.h"

namespace gpugraph::diff {

// Order alone cannot tell, so each single node trades places with the equal nodes declared next to
// it, and stays where it leaves the fewest edges changed.
void SlideSingles(const Side& before, const Side& after, Matching& matching);

}  // namespace gpugraph::diff
