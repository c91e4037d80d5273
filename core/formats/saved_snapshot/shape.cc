// Nodes form a tree of bodies, and edges stay within one body.
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/formats/saved_snapshot/invariants.h"
#include "core/model/describe.h"

namespace gpugraph::invariants {
namespace {

// A dump's nodes are named after their kernels, so they may pass kMaxNameBytes.
constexpr size_t kMaxNodeNameBytes = 4096;

bool ParametersFitKind(const v1::SnapshotNode& node) {
  const v1::NodeKind kind = node.kind();
  switch (node.parameters_case()) {
    case v1::SnapshotNode::kKernel:
      return kind == v1::NODE_KIND_KERNEL;
    case v1::SnapshotNode::kMemcpy:
      return kind == v1::NODE_KIND_MEMCPY;
    case v1::SnapshotNode::kMemset:
      return kind == v1::NODE_KIND_MEMSET;
    case v1::SnapshotNode::kEvent:
      return kind == v1::NODE_KIND_RECORD || kind == v1::NODE_KIND_WAIT;
    case v1::SnapshotNode::kAllocation:
      return kind == v1::NODE_KIND_ALLOC || kind == v1::NODE_KIND_FREE;
    case v1::SnapshotNode::kConditional:
      return kind == v1::NODE_KIND_CONDITIONAL;
    case v1::SnapshotNode::PARAMETERS_NOT_SET:
      break;
  }
  return true;
}

class NodeTree {
 public:
  absl::Status Add(const v1::SnapshotNode& node) {
    if (node.name().empty() || node.name().size() > kMaxNodeNameBytes) {
      return InvalidField("name", "A node's name has 1 to ", Count(kMaxNodeNameBytes, "byte"), ".");
    }
    if (!names_.insert(node.name()).second) {
      return InvalidField("name", "Two nodes are named ", Quote(node.name()), ".");
    }
    if (!ParametersFitKind(node)) {
      return InvalidField("kind", "The ", KindName(node.kind()), " node ", Quote(node.name()),
                          " has the parameters of another kind.");
    }
    GG_RETURN_IF_ERROR_IN(CountBodies(node), "bodies");
    GG_ASSIGN_OR_RETURN(const int depth, DepthOf(node));
    if (node.id() == 0 || !places_.try_emplace(node.id(), Place{&node, depth}).second) {
      return InvalidField("id", Quote(node.name()), " has the id ", node.id(),
                          ", but ids start at 1, and each node has its own.");
    }
    return absl::OkStatus();
  }

  absl::Status CheckEdge(const v1::Edge& edge) const {
    GG_ASSIGN_OR_RETURN_IN(const Place from, Find(edge.from_id()), "from_id");
    GG_ASSIGN_OR_RETURN_IN(const Place to, Find(edge.to_id()), "to_id");
    if (from.node->parent_id() == to.node->parent_id() &&
        from.node->body_index() == to.node->body_index()) {
      return absl::OkStatus();
    }
    return Invalid("An edge joins ", Quote(from.node->name()), " and ", Quote(to.node->name()),
                   ", which are not in the same body.");
  }

  absl::Status CheckRoot(uint32_t id) const {
    GG_ASSIGN_OR_RETURN(const Place root, Find(id));
    if (root.depth == 0) return absl::OkStatus();
    return Invalid(Quote(root.node->name()), " is in a body, so it is no root of the graph.");
  }

 private:
  struct Place {
    const v1::SnapshotNode* node;
    int depth;
  };

  absl::StatusOr<Place> Find(uint32_t id) const {
    if (const auto found = places_.find(id); found != places_.end()) return found->second;
    return Invalid("No node has the id ", id, ".");
  }

  absl::Status CountBodies(const v1::SnapshotNode& node) {
    if (!MayHaveBodies(node.kind()) && !node.bodies().empty()) {
      return Invalid("The ", KindName(node), " node ", Quote(node.name()), " cannot have a body.");
    }
    bodies_ += node.bodies_size();
    if (node.bodies_size() <= kMaxBodies && bodies_ <= kMaxNodes) return absl::OkStatus();
    return Invalid("A node has at most ", Grouped(kMaxBodies), " bodies, and a graph ",
                   Grouped(kMaxNodes), ".");
  }

  absl::StatusOr<int> DepthOf(const v1::SnapshotNode& node) const {
    if (node.parent_id() == 0) {
      if (node.body_index() == 0) return 0;
      return InvalidField("body_index", Quote(node.name()), " names a body, but no parent.");
    }
    const auto parent = places_.find(node.parent_id());
    if (parent == places_.end()) {
      return InvalidField("parent_id", "No node before ", Quote(node.name()), " has the id ",
                          node.parent_id(), " of its parent.");
    }
    const auto& [container, depth] = parent->second;
    if (node.body_index() >= static_cast<uint32_t>(container->bodies_size())) {
      return InvalidField("body_index", Quote(node.name()), " is in body ", node.body_index(),
                          " of ", Quote(container->name()), ", which has no such body.");
    }
    if (depth < kMaxNesting) return depth + 1;
    return InvalidField("parent_id", Quote(node.name()), " is nested deeper than the limit of ",
                        kMaxNesting, ".");
  }

  absl::flat_hash_map<uint32_t, Place> places_;
  absl::flat_hash_set<absl::string_view> names_;
  uint64_t bodies_ = 0;
};

}  // namespace

absl::Status CheckShape(const v1::Snapshot& snapshot) {
  if (static_cast<uint32_t>(snapshot.nodes_size()) > kMaxNodes) {
    return InvalidField("nodes", "A graph has at most ", Count(kMaxNodes, "node"), ".");
  }
  if (static_cast<uint64_t>(snapshot.edges_size()) > kMaxEdges) {
    return InvalidField("edges", "A graph has at most ", Count(kMaxEdges, "edge"), ".");
  }
  NodeTree tree;
  for (int i = 0; i < snapshot.nodes_size(); ++i) {
    GG_RETURN_IF_ERROR_IN(tree.Add(snapshot.nodes(i)), "nodes", i);
  }
  for (int i = 0; i < snapshot.edges_size(); ++i) {
    GG_RETURN_IF_ERROR_IN(tree.CheckEdge(snapshot.edges(i)), "edges", i);
  }
  for (int i = 0; i < snapshot.root_ids_size(); ++i) {
    GG_RETURN_IF_ERROR_IN(tree.CheckRoot(snapshot.root_ids(i)), "root_ids", i);
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::invariants
