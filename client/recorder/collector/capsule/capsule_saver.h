// Chooses among the launches that probes hold, and saves one as a capsule.
#pragma once

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "client/recorder/ring/hold_line.h"
#include "core/recording/history/history.h"

namespace gpugraph::recorder {

struct CapsuleOptions {
  // Empty for no capsule. The launch is in the modes.
  std::string path;
  // Empty for the first that gets so far.
  std::string graph;
  // Whether it has memory that no pointer leads to, too.
  bool whole = false;
};

class CapsuleSaver {
 public:
  using Remark = std::function<void(const std::string&)>;

  CapsuleSaver(CapsuleOptions options, std::string program, uint64_t launch, Remark remark);

  // It returns once the probe has been released for the last time.
  void OnHeld(HoldLine line, History& history, Handle instance);

  // A sentence on what was saved, or why nothing was.
  const absl::StatusOr<std::string>& outcome() const { return outcome_; }

 private:
  const CapsuleOptions options_;
  const std::string program_;
  const Remark remark_;
  bool chosen_ = false;
  absl::StatusOr<std::string> outcome_;
};

}  // namespace gpugraph::recorder
