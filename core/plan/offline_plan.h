// A snapshot of a spec that no device has built, for analysis anywhere.
#pragma once

#include "absl/status/statusor.h"
#include "gpugraph/v1/snapshot.pb.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph {

// What the checks can find (a cycle, a range past its buffer, a broken rule of rules.h, graph
// memory used before its alloc) stays in the snapshot. Anything else that is wrong is an error
// whose Detail::kField is a path into `spec`, such as nodes[2].kernel.args[1].
//
// The snapshot has ORIGIN_PLANNED and no device. Kernel signatures come from the text of modules'
// source, without a compiler.
absl::StatusOr<v1::Snapshot> PlanOffline(const v1::GraphSpec& spec);

}  // namespace gpugraph
