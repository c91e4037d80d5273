// Walking the nested nodes of a spec.
#pragma once

#include <string>

#include "absl/status/status.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph {

using NodeList = google::protobuf::RepeatedPtrField<v1::Node>;

inline int BodyCount(const v1::Node& node) {
  return node.has_child() ? 1 : node.conditional().bodies_size();
}

inline const NodeList& BodyOf(const v1::Node& node, int index) {
  return node.has_child() ? node.child().nodes() : node.conditional().bodies(index).nodes();
}

inline NodeList& BodyOf(v1::Node& node, int index) {
  return *(node.has_child() ? node.mutable_child()
                            : node.mutable_conditional()->mutable_bodies(index))
              ->mutable_nodes();
}

// Calls `visit(node)` for each node in declaration order, those of bodies too.
template <typename Visit>
void ForEachNode(const NodeList& nodes, Visit&& visit) {
  for (const v1::Node& node : nodes) {
    visit(node);
    for (int body = 0; body < BodyCount(node); ++body) ForEachNode(BodyOf(node, body), visit);
  }
}

// The path to the last node of that name, such as "nodes[1].child.nodes[0]". Empty if there is
// none.
std::string PathToNode(const NodeList& nodes, const std::string& name);

// The planner blames a node by name and a field within it, so that it need not track paths. This
// turns such a failure into one that blames a field of the message that holds `nodes`.
absl::Status LocateIn(const NodeList& nodes, absl::Status status);

}  // namespace gpugraph
