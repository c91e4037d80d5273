// Plans a new graph and has the worker build it, the two at once.
#pragma once

#include <memory>

#include "core/plan/blueprint.h"
#include "server/contexts/workspace/worker_link.h"

namespace gpugraph {

// It takes the spec's data and code out of it. After a failure the worker has no such graph.
// Errors blame fields of the spec.
absl::StatusOr<std::unique_ptr<Blueprint>> PlanAndBuild(const Catalog& catalog, v1::GraphSpec& spec,
                                                        bool instantiate, WorkerLink& worker);

}  // namespace gpugraph
