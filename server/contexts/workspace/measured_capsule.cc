#include "server/contexts/workspace/measured_capsule.h"

#include "absl/container/flat_hash_map.h"

namespace gpugraph {

void AddMeasuredAccesses(const v1::LaunchResult& result, v1::Snapshot& snapshot) {
  absl::flat_hash_map<absl::string_view, const v1::MeasuredNode*> measured;
  for (const v1::MeasuredNode& node : result.measured()) measured[node.node()] = &node;
  for (v1::SnapshotNode& node : *snapshot.mutable_nodes()) {
    const auto found = measured.find(node.name());
    if (found == measured.end()) continue;
    auto& accesses = *node.mutable_accesses();
    accesses.erase(std::remove_if(accesses.begin(), accesses.end(),
                                  [](auto& one) { return one.resource() == v1::RESOURCE_BUFFER; }),
                   accesses.end());
    accesses.MergeFrom(found->second->accesses());
    node.set_access_source(found->second->gap().empty() ? v1::ACCESS_SOURCE_MEASURED
                                                        : v1::ACCESS_SOURCE_UNSPECIFIED);
  }
}

}  // namespace gpugraph
