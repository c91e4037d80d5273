// BuiltGraph's copy of what the device holds.
#include "absl/container/flat_hash_set.h"
#include "core/base/error.h"
#include "core/device/built_graph.h"
#include "core/device/native_parameters.h"

namespace gpugraph {

class BuiltGraph::Reader {
 public:
  Reader(const BuiltGraph& built, bool expose_addresses, v1::Snapshot& snapshot)
      : built_(built),
        graph_(*built.graph_),
        expose_addresses_(expose_addresses),
        snapshot_(snapshot),
        reported_(*snapshot.mutable_info()->mutable_reported()),
        ids_(built.IdsByHandle()) {}

  absl::Status Read(const v1::Snapshot& plan) {
    v1::Topology top_level;
    GG_ASSIGN_OR_RETURN(const auto roots, ReadBody(graph_.handle(), top_level));
    reported_.set_roots(top_level.roots());
    for (const native::Handle root : roots) {
      if (ids_.contains(root)) snapshot_.add_root_ids(ids_.at(root));
    }
    snapshot_.mutable_nodes()->Reserve(plan.nodes_size());
    for (const v1::SnapshotNode& planned : plan.nodes()) {
      GG_RETURN_IF_ERROR(AtNode(planned, ReadNode(planned)));
    }
    return absl::OkStatus();
  }

 private:
  // Returns the body's roots.
  absl::StatusOr<std::vector<native::Handle>> ReadBody(native::Handle body, v1::Topology& counts) {
    GG_ASSIGN_OR_RETURN(const auto nodes, graph_.GetNodes(body));
    GG_ASSIGN_OR_RETURN(auto roots, graph_.GetRoots(body));
    GG_ASSIGN_OR_RETURN(const uint64_t edges, graph_.CountEdges(body));
    listed_.insert(nodes.begin(), nodes.end());
    counts.set_nodes(nodes.size());
    counts.set_roots(roots.size());
    counts.set_edges(edges);
    reported_.set_nodes(reported_.nodes() + nodes.size());
    reported_.set_edges(reported_.edges() + edges);
    return roots;
  }

  absl::Status ReadNode(const v1::SnapshotNode& planned) {
    const Built& built = built_.nodes_.at(planned.id());
    v1::SnapshotNode& node = *snapshot_.add_nodes();
    node.set_name(planned.name());
    node.set_position(built.index);
    node.set_parent_id(planned.parent_id());
    node.set_body_index(planned.body_index());
    node.set_access_source(planned.access_source());
    *node.mutable_accesses() = planned.accesses();
    if (planned.has_location()) *node.mutable_location() = planned.location();
    node.set_live(listed_.contains(built.handle));
    GG_RETURN_IF_ERROR(built_.ReadValues(planned, expose_addresses_, node));
    for (const native::Handle body : built.bodies) {
      GG_RETURN_IF_ERROR(ReadBody(body, *node.add_bodies()).status());
    }
    return ReadEdges(built.handle, node);
  }

  // Node by node: asking CUDA for a graph's whole list of edges takes quadratic time.
  absl::Status ReadEdges(native::Handle handle, v1::SnapshotNode& node) {
    GG_ASSIGN_OR_RETURN(const uint32_t dependents, graph_.CountDependents(handle));
    GG_RETURN_IF_ERROR(graph_.GetDependencies(handle, dependencies_));
    node.set_dependent_count(dependents);
    node.set_dependency_count(dependencies_.size());
    for (const native::Dependency& dependency : dependencies_) {
      const auto from = ids_.find(dependency.node);
      if (from == ids_.end()) continue;
      const v1::Edge& edge = *snapshot_.add_edges() = EdgeOf(dependency, from->second, node.id());
      if (!HasData(edge)) continue;
      reported_.set_edges_with_data(reported_.edges_with_data() + 1);
      if (node.parent_id() == 0) continue;
      v1::Topology& body = *snapshot_.mutable_nodes(built_.nodes_.at(node.parent_id()).index)
                                ->mutable_bodies(node.body_index());
      body.set_edges_with_data(body.edges_with_data() + 1);
    }
    return absl::OkStatus();
  }

  const BuiltGraph& built_;
  const DeviceGraph& graph_;
  const bool expose_addresses_;
  v1::Snapshot& snapshot_;
  v1::Topology& reported_;
  const absl::flat_hash_map<native::Handle, uint32_t> ids_;
  absl::flat_hash_set<native::Handle> listed_;
  std::vector<native::Dependency> dependencies_;
};

absl::Status BuiltGraph::ReadBack(const v1::Snapshot& plan, bool expose_addresses,
                                  v1::Snapshot& snapshot) const {
  return Reader(*this, expose_addresses, snapshot).Read(plan);
}

absl::Status BuiltGraph::ReadValues(const v1::SnapshotNode& planned, bool expose_addresses,
                                    v1::SnapshotNode& node) const {
  native::Node native;
  GG_RETURN_IF_ERROR(graph_->GetNode(nodes_.at(planned.id()).handle, native));
  node.set_id(planned.id());
  node.set_disabled(planned.disabled());
  linker_.Unlink(native, planned, expose_addresses, node);
  return absl::OkStatus();
}

}  // namespace gpugraph
