// A node as the driver takes it.
#pragma once

#include "absl/container/inlined_vector.h"
#include "core/device/cuda/driver/driver.h"

namespace gpugraph::cuda {

// Points into `node`, which must outlive it.
class NodeParams {
 public:
  NodeParams(const native::Node& node, CUcontext context, CUdevice device);
  NodeParams(const NodeParams&) = delete;
  NodeParams& operator=(const NodeParams&) = delete;

  CUgraphNodeParams* get() { return &params_; }

 private:
  CUgraphNodeParams params_{};
  absl::InlinedVector<void*, 8> arguments_;
};

// Opts the function in to large shared memory or clusters, if this launch needs that.
absl::Status AllowLaunch(const native::Kernel& kernel, const v1::Capabilities& limits);
absl::Status SetKernelAttributes(CUgraphNode node, const native::Kernel& kernel);

}  // namespace gpugraph::cuda
