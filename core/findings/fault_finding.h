// The finding that a graph gets from the launch that ended its context.
#pragma once

#include "gpugraph/v1/resources.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// A `hang` if the context timed out, and else a `fault`. `location` is that of the fault's node.
v1::Finding FaultFinding(v1::ContextState state, const v1::Fault& fault,
                         const v1::SourceLocation& location);

// Version 0.1 kept a post-mortem's fault beside its snapshot, in its archive and in its replies.
// `fault` is that of the graph's context, and may be another graph's.
void CopyFaultInto(const v1::Graph& graph, const v1::Fault& fault, v1::Snapshot& snapshot);

}  // namespace gpugraph
