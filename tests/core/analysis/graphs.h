// Snapshots for the tests of analyses: from YAML, from dumps, and put together node by node.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/file.h"
#include "core/formats/dot_dump/dot_dump.h"
#include "core/formats/graph_file/graph_file.h"
#include "core/model/structure.h"
#include "core/plan/offline_plan.h"
#include "tests/core/analysis/graph_file_text.h"
#include "tests/support/status.h"

namespace gpugraph::test {

template <typename T>
T ValueOrFail(absl::StatusOr<T> result) {
  EXPECT_OK(result);
  return std::move(result).value_or(T());
}

inline std::string TextOf(const std::filesystem::path& path) {
  return ValueOrFail(ReadFile(path, 1 << 20));
}

inline v1::Snapshot PlanText(const std::string& yaml, const std::string& file = "test.yaml") {
  return ValueOrFail(PlanOffline(ValueOrFail(ParseGraphFile(yaml, file)).spec));
}

// See GraphFileText.
inline v1::Snapshot PlanNodes(const std::string& nodes, const std::string& more = "") {
  return PlanText(GraphFileText(nodes, more));
}

inline v1::Snapshot PlanExplicit(const std::string& nodes, const std::string& more = "") {
  return PlanNodes(nodes, "edges: explicit\n" + more);
}

inline v1::Snapshot ImportFile(const std::filesystem::path& path) {
  return ValueOrFail(ReadDotDump(TextOf(path), path.filename().string()));
}

// Appends a kernel node named after its id: "n1", "n2".
inline v1::SnapshotNode& AddKernel(v1::Snapshot& graph, const std::vector<uint32_t>& after = {},
                                   const std::string& function = "work") {
  v1::SnapshotNode& node = *graph.add_nodes();
  node.set_id(graph.nodes_size());
  node.set_name(absl::StrCat("n", node.id()));
  node.set_kind(v1::NODE_KIND_KERNEL);
  node.set_access_source(v1::ACCESS_SOURCE_DECLARED);
  node.mutable_kernel()->set_function(function);
  for (const uint32_t from : after) {
    v1::Edge& edge = *graph.add_edges();
    edge.set_from_id(from);
    edge.set_to_id(node.id());
  }
  return node;
}

inline v1::Access& Touch(v1::SnapshotNode& node, v1::AccessMode mode, uint64_t offset,
                         uint64_t width, const std::string& buffer = "x") {
  v1::Access& access = *node.add_accesses();
  access.set_resource(v1::RESOURCE_BUFFER);
  access.set_name(buffer);
  access.set_mode(mode);
  access.set_offset(offset);
  access.set_width_bytes(width);
  return access;
}

}  // namespace gpugraph::test
