#include "core/device/plan_change.h"

#include <algorithm>
#include <array>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"
#include "core/model/describe.h"

namespace gpugraph {
namespace {

// These messages have no maps, so equal values have equal bytes; unlike ==, that holds for NaN too.
bool SameBytes(const google::protobuf::Message& a, const google::protobuf::Message& b) {
  return &a == &b || a.SerializeAsString() == b.SerializeAsString();
}

bool SameLayout(const v1::CopySideParameters& a, const v1::CopySideParameters& b) {
  return a.pitch() == b.pitch() && a.y_size() == b.y_size();
}

std::optional<std::string> FixedPart(const v1::SnapshotNode& before,
                                     const v1::SnapshotNode& after) {
  if (!SameBytes(before.kernel().attributes(), after.kernel().attributes())) {
    return "launch attributes";
  }
  // A loop's guard comes after the kernels that set its condition.
  if (ConditionsOf(before.kernel()) != ConditionsOf(after.kernel())) return "conditions";
  if (!SameBytes(before.allocation(), after.allocation())) return "buffer";
  if (!SameBytes(before.conditional(), after.conditional())) return "type, condition or bound";

  const v1::MemcpyParameters& old_copy = before.memcpy();
  const v1::MemcpyParameters& copy = after.memcpy();
  if (old_copy.direction() != copy.direction() ||
      old_copy.source().is_array() != copy.source().is_array() ||
      old_copy.destination().is_array() != copy.destination().is_array()) {
    return "kinds of memory";
  }
  const auto has_rows = [](const v1::MemcpyParameters& parameters) {
    return parameters.extent().height() > 1 || parameters.extent().depth() > 1;
  };
  if ((has_rows(old_copy) || has_rows(copy)) &&
      !(SameBytes(old_copy.extent(), copy.extent()) &&
        SameLayout(old_copy.source(), copy.source()) &&
        SameLayout(old_copy.destination(), copy.destination()))) {
    return "shape";
  }

  const v1::MemsetParameters& old_set = before.memset();
  const v1::MemsetParameters& set = after.memset();
  if (std::max(old_set.height(), set.height()) > 1 &&
      (old_set.height() != set.height() || old_set.width() != set.width() ||
       old_set.pitch() != set.pitch() || old_set.element_size() != set.element_size())) {
    return "shape";
  }
  // What stands in for a disabled memset has one row.
  if (set.height() > 1 && before.disabled() != after.disabled()) return "enabled state";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> RebuildReason(const v1::Snapshot& before, const v1::Snapshot& after) {
  if (before.nodes_size() != after.nodes_size()) {
    return absl::StrCat("The graph went from ", Count(before.nodes_size(), "node"), " to ",
                        Grouped(after.nodes_size()), ".");
  }
  for (int i = 0; i < after.nodes_size(); ++i) {
    const v1::SnapshotNode& old = before.nodes(i);
    const v1::SnapshotNode& node = after.nodes(i);
    if (old.id() != node.id() || old.parent_id() != node.parent_id() ||
        old.body_index() != node.body_index()) {
      return absl::StrCat(Quote(node.name()), " is new, or in a new place.");
    }
    if (old.kind() != node.kind() || old.bodies_size() != node.bodies_size()) {
      return absl::StrCat(Quote(node.name()), " has another kind or number of bodies: it was ",
                          KindName(old), " and is ", KindName(node), ".");
    }
    if (const std::optional<std::string> part = FixedPart(old, node)) {
      return absl::StrCat("An instance cannot change the ", *part, " of the ", KindName(node),
                          " node ", Quote(node.name()), ".");
    }
  }

  // Appends leave a plan's edges in another order than planning it whole does.
  const auto sorted = [](const v1::Snapshot& plan) {
    std::vector<std::array<int64_t, 4>> edges;
    for (const v1::Edge& edge : plan.edges()) {
      edges.push_back({edge.to_id(), edge.from_id(), edge.from_port(), edge.type()});
    }
    std::ranges::sort(edges);
    return edges;
  };
  const auto old_edges = sorted(before);
  const auto edges = sorted(after);
  const auto [old_edge, edge] = std::ranges::mismatch(old_edges, edges);
  if (old_edge == old_edges.end() && edge == edges.end()) return std::nullopt;
  const bool lost = edge == edges.end() || (old_edge != old_edges.end() && *old_edge < *edge);
  const auto node =
      std::ranges::find(after.nodes(), (lost ? *old_edge : *edge)[0], &v1::SnapshotNode::id);
  return absl::StrCat("The edges into ", Quote(node->name()), " changed.");
}

bool SameParameters(const v1::SnapshotNode& a, const v1::SnapshotNode& b) {
  return SameBytes(a.kernel(), b.kernel()) && SameBytes(a.memcpy(), b.memcpy()) &&
         SameBytes(a.memset(), b.memset()) && SameBytes(a.event(), b.event()) &&
         (!a.has_memset() || a.disabled() == b.disabled());
}

}  // namespace gpugraph
