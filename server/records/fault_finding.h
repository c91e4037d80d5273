// The finding that a graph gets from the launch that ended its context.
#pragma once

#include "core/snapshot/packed_snapshot.h"
#include "gpugraph/v1/resources.pb.h"

namespace gpugraph {

// A `hang` if the context timed out, and else a `fault`.
v1::Finding FaultFinding(v1::ContextState state, const v1::Fault& fault,
                         const PackedSnapshot& snapshot);

}  // namespace gpugraph
