// A capsule in this very process, with no daemon: for a profiler, a sanitizer or a debugger.
#pragma once

#include <string>

#include "absl/status/statusor.h"

namespace gpugraph {

// `device` is as a context's. With a `node`, it runs the nodes up to that one, which alone is
// between cuProfilerStart and cuProfilerStop. Prints what happened, and returns whether all is
// well.
absl::StatusOr<bool> RunPlainly(const std::string& path, const std::string& device,
                                const std::string& node);

}  // namespace gpugraph
