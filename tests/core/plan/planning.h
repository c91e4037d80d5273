// Specs written as text, planned for a device that has every feature.
#pragma once

#include <algorithm>
#include <bitset>
#include <string>
#include <vector>

#include "core/model/rules.h"
#include "core/plan/blueprint.h"
#include "tests/support/status.h"
#include "tests/support/text_proto.h"

namespace gpugraph::test {

using Lines = std::vector<std::string>;

// A set of bytes of a small buffer, for brute force.
using Bytes = std::bitset<512>;

// Leaves out the buffers whose declaration is wrong.
inline Catalog CatalogFor(const v1::GraphSpec& spec) {
  Catalog catalog;
  *catalog.device.mutable_capabilities() = CommonCapabilities();
  for (const v1::BufferSpec& buffer : spec.buffers()) {
    const absl::StatusOr<v1::SnapshotBuffer> described = DescribeBuffer(buffer);
    if (!described.ok() || buffer.memory() == v1::MEMORY_KIND_GRAPH) continue;
    catalog.buffers[buffer.name()] = *described;
  }
  return catalog;
}

// Adds `text` to a spec with the buffers x, y and z of 64 floats, and some of other kinds.
inline v1::GraphSpec SpecWith(const std::string& text) {
  return Parse<v1::GraphSpec>(R"(
    buffers {name: "x" type: DATA_TYPE_F32 count: 64}
    buffers {name: "y" type: DATA_TYPE_F32 count: 64}
    buffers {name: "z" type: DATA_TYPE_F32 count: 64}
    buffers {name: "counts" type: DATA_TYPE_U8 count: 64}
    buffers {name: "image" type: DATA_TYPE_F32 memory: MEMORY_KIND_ARRAY shape: [8, 8]}
    buffers {name: "tmp" type: DATA_TYPE_F32 count: 64 memory: MEMORY_KIND_GRAPH}
    variables {name: "gain" value {integer: 2}}
    conditions {name: "again"}
  )" + text);
}

// Puts the parts of its plan together, as a device does.
inline absl::StatusOr<std::unique_ptr<Blueprint>> BlueprintOf(
    const Catalog& catalog, v1::GraphSpec spec, v1::Snapshot& plan,
    int part_nodes = Blueprint::kPartNodes) {
  const auto build = [&](const Blueprint::Part& part) {
    if (part.kind == PlanKind::kWhole) plan.Clear();
    plan.MergeFrom(part.plan);
    return absl::OkStatus();
  };
  return Blueprint::Create(catalog, spec, build, part_nodes);
}

inline absl::StatusOr<v1::Snapshot> Plan(const v1::GraphSpec& spec, const Catalog& catalog) {
  v1::Snapshot plan;
  GG_RETURN_IF_ERROR(BlueprintOf(catalog, spec, plan).status());
  return plan;
}

inline v1::Snapshot Planned(const v1::GraphSpec& spec) {
  absl::StatusOr<v1::Snapshot> plan = Plan(spec, CatalogFor(spec));
  EXPECT_OK(plan);
  return std::move(plan).value_or(v1::Snapshot());
}

// Such as "a>b", sorted.
inline Lines EdgesOf(const v1::Snapshot& plan) {
  const Structure structure(plan);
  Lines edges;
  for (int edge = 0; edge < plan.edges_size(); ++edge) {
    edges.push_back(structure.node(structure.From(edge)).name() + ">" +
                    structure.node(structure.To(edge)).name());
  }
  std::ranges::sort(edges);
  return edges;
}

}  // namespace gpugraph::test
