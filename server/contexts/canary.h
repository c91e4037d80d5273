// A trial of a device: a context of its own, which builds a small graph, runs it and checks it.
#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "server/contexts/context.h"

namespace gpugraph {

class Canary {
 public:
  explicit Canary(v1::Device device);

  // Call it once. It returns when the worker is gone, which a sick driver can put off for ever, so
  // the outcome is reported before that.
  void Run(absl::FunctionRef<void(const absl::Status&)> report);
  // Makes Run fail soon. Any thread may call it.
  void Abort();

 private:
  // Its own, so that it shows in no one's figures and is bound by no one's quota.
  DeviceTally tally_;
  const Limits limits_ = {.call_time = absl::Minutes(1)};
  const absl::StatusOr<std::shared_ptr<Context>> context_;
};

}  // namespace gpugraph
