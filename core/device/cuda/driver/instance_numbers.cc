#include "core/device/cuda/driver/instance_numbers.h"

#include "core/base/error.h"

namespace gpugraph::cuda {
namespace {

using native::Bodies;

// Numbers the nodes of one container's bodies, and then all that they hold.
absl::Status NumberBodies(const GraphSource& graph, const Bodies& bodies,
                          std::vector<NumberedNode>& numbered) {
  std::vector<Bodies> containers;
  for (const native::Handle body : bodies) {
    GG_ASSIGN_OR_RETURN(const std::vector<native::Handle> handles, graph.GetNodes(body));
    std::vector<Bodies> own;
    for (const native::Handle handle : handles) {
      native::Node node;
      GG_RETURN_IF_ERROR(graph.GetNode(handle, node));
      if (Bodies inner = native::BodiesOf(node); !inner.empty()) own.push_back(std::move(inner));
      const auto* kernel = std::get_if<native::Kernel>(&node);
      numbered.push_back({handle, native::DoesWork(node), kernel == nullptr ? 0 : kernel->grid[0]});
    }
    containers.insert(containers.begin(), own.begin(), own.end());
  }
  for (const Bodies& inner : containers) GG_RETURN_IF_ERROR(NumberBodies(graph, inner, numbered));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<NumberedNode>> NumberAsInstance(const GraphSource& graph,
                                                           native::Handle top_level) {
  std::vector<NumberedNode> numbered;
  GG_RETURN_IF_ERROR(NumberBodies(graph, {top_level}, numbered));
  return numbered;
}

absl::StatusOr<std::vector<DeviceRun>> MatchRuns(const std::vector<NumberedNode>& nodes,
                                                 const std::vector<TracedRun>& traced) {
  std::vector<DeviceRun> runs;
  for (const TracedRun& run : traced) {
    if (run.node_number >= nodes.size()) continue;
    // In a body the driver turns copies and memsets into kernels, so any record may be theirs.
    const NumberedNode& node = nodes[run.node_number];
    if (!node.does_work || (node.grid_x != 0 && node.grid_x != run.grid_x)) {
      return absl::UnimplementedError(
          "CUPTI's records do not fit the graph's nodes: this driver numbers them in a way that "
          "gpugraph does not know.");
    }
    if (run.start_nanos == 0 || run.end_nanos < run.start_nanos) {
      return absl::ResourceExhaustedError(
          "CUPTI had no room to time every run of one launch. Profile a shorter loop.");
    }
    runs.push_back({node.handle, run.start_nanos, run.end_nanos});
  }
  return runs;
}

}  // namespace gpugraph::cuda
