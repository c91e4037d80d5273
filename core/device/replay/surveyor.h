// Runs jobs of the survey kernel. Those of one call run at once, so they must not overlap.
#pragma once

#include <memory>
#include <vector>

#include "core/device/inventory.h"
#include "core/device/survey_kernel.h"

namespace gpugraph::capsule {

using builtin::SurveyAction;
using builtin::SurveyJob;

class Surveyor {
 public:
  static absl::StatusOr<Surveyor> Create(Inventory& inventory);

  // For jobs that give nothing back.
  absl::Status Run(absl::Span<const SurveyJob> jobs);
  absl::StatusOr<std::vector<uint64_t>> Checksums(absl::Span<const SurveyJob> jobs);
  absl::StatusOr<std::vector<Tally>> Tallies(absl::Span<const SurveyJob> jobs);

 private:
  using Collect = absl::FunctionRef<void(const builtin::SurveyBoard&)>;
  absl::Status RunInBatches(absl::Span<const SurveyJob> jobs, Collect collect);

  std::unique_ptr<DeviceMemory> board_;
  std::unique_ptr<DeviceGraph> graph_;
};

}  // namespace gpugraph::capsule
