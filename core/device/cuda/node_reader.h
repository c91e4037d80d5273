// Nodes and edges as the driver returns them.
#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/device/cuda/driver.h"

namespace gpugraph::cuda {

class NodeReader {
 public:
  // A conditional comes back without its type, condition and bodies, which CUDA does not return.
  absl::Status Read(CUgraphNode handle, native::Node& node);
  // For when a graph may have let go of a function, whose handle another could then take.
  void ForgetFunctions() { parameter_sizes_.clear(); }

 private:
  absl::Status ReadKernel(CUgraphNode handle, native::Kernel& kernel);

  absl::flat_hash_map<CUfunction, std::vector<uint32_t>> parameter_sizes_;
};

absl::Status ReadDependencies(CUgraphNode node, std::vector<native::Dependency>& dependencies);

}  // namespace gpugraph::cuda
