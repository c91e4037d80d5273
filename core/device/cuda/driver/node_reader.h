// Nodes and edges as the driver returns them. The worker and the recorder both read with this.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/device/cuda/driver/driver.h"

namespace gpugraph::cuda {

// Where a parameter lies among a kernel's packed arguments.
struct ParameterPlace {
  size_t offset = 0;
  size_t size = 0;
};

// These take a CUkernel in a CUfunction's place, as launches do. A known `count` spares a call that
// fails, which compute-sanitizer would report.
std::vector<ParameterPlace> ParameterPlaces(CUfunction function, std::optional<size_t> count = {});
std::string SymbolOf(CUfunction function);

class NodeReader {
 public:
  // A conditional comes back without its type, condition and bodies, which CUDA does not return.
  // A kind that native::Node lacks is UNIMPLEMENTED.
  absl::Status Read(CUgraphNode handle, native::Node& node);
  // Without the attributes, which only a node has.
  native::Kernel KernelOf(const CUDA_KERNEL_NODE_PARAMS& params);
  // For when a graph may have let go of a function, whose handle another could then take.
  void ForgetFunctions() { parameters_.clear(); }

 private:
  absl::flat_hash_map<CUfunction, std::vector<ParameterPlace>> parameters_;
};

absl::Status ReadCopy(const CUDA_MEMCPY3D& params, native::Copy& copy);
// For either version of the driver's struct.
template <typename Params>
native::Memset MemsetOf(const Params& in) {
  return {in.dst, in.value, in.elementSize, in.width, in.height, in.pitch};
}

absl::StatusOr<std::vector<native::Handle>> ReadNodes(native::Handle body);
absl::StatusOr<std::vector<native::Handle>> ReadRoots(native::Handle body);
absl::Status ReadDependencies(CUgraphNode node, std::vector<native::Dependency>& dependencies);
absl::StatusOr<uint32_t> ReadDependentCount(native::Handle node);

}  // namespace gpugraph::cuda
