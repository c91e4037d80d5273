// first-nan: the first node of a capsule that writes a NaN.
//
// What a node wrote is what differs from a shadow of all memory after it has run alone. That needs
// no instrumentation, and sees every kind of store. It would miss a NaN that is written over an
// equal one, so old NaNs are first given a mark. NaNs are followed from node to node, since healthy
// programs make some that they mask.
#pragma once

#include "core/device/replay/loaded_capsule.h"

namespace gpugraph::capsule {

// After a fault, `fault` has its node, and the report what had been found by then.
absl::Status FindNan(LoadedCapsule& capsule, absl::Duration timeout, v1::CheckReport& report,
                     v1::Fault& fault);

}  // namespace gpugraph::capsule
