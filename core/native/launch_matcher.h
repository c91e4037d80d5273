// Pairs a graph's kernel nodes with the kernels that were measured in a launch of it.
//
// An instance runs copies of the nodes, which tell their function, size and edges, but not their
// arguments. Equal launches are told apart by what precedes them, then by the addresses that they
// touched, then by order.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/native/touched.h"

namespace gpugraph {

class LaunchMatcher {
 public:
  // `kernels` must outlive this.
  explicit LaunchMatcher(const std::vector<MeasuredKernel>& kernels);

  // Call it for each node in turn. `id` is what later nodes' dependencies call it, and `kernel` is
  // null if it launches none. Returns null if it has no match.
  const MeasuredKernel* Take(native::Handle id, const native::Kernel* kernel,
                             absl::Span<const native::Dependency> dependencies);

 private:
  using Indexes = std::vector<uint32_t>;

  uint32_t Choose(const native::Kernel& kernel, const Indexes& before, std::list<uint32_t>& equal);

  const std::vector<MeasuredKernel>& kernels_;
  std::vector<bool> taken_;
  absl::flat_hash_map<std::string, std::list<uint32_t>> left_;
  // For each node, its own kernel, or else the nearest before it.
  absl::flat_hash_map<native::Handle, Indexes> nearest_;
};

}  // namespace gpugraph
