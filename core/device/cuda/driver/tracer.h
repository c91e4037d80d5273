// Times the nodes of launches through CUPTI's activity records.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "absl/status/statusor.h"

namespace gpugraph::cuda {

struct TracedRun {
  // The node's number within its instance.
  uint32_t node_number = 0;
  uint64_t start_nanos = 0;
  uint64_t end_nanos = 0;
  // For a kernel, its blocks in x. Otherwise 0.
  uint32_t grid_x = 0;
};

// One at a time in a process. Tracing slows every launch until CUPTI is shut down, which the
// destructor does; an instance that was launched while it lived must be destroyed before that.
class Tracer {
 public:
  static absl::StatusOr<std::unique_ptr<Tracer>> Start();
  ~Tracer();

  // It starts with tracing on.
  absl::Status SetTracing(bool on);
  // The runs since the last call. The device must be idle.
  absl::StatusOr<std::vector<TracedRun>> Take();

 private:
  Tracer() = default;
};

}  // namespace gpugraph::cuda
