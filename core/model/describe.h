// The words for a graph's parts, shared by errors, findings and pictures.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

inline bool IsLoop(const v1::SnapshotNode& node) {
  return node.conditional().type() == v1::CONDITIONAL_TYPE_WHILE;
}

// Those whose handles it is given, and so may set.
std::vector<absl::string_view> ConditionsOf(const v1::KernelParameters& kernel);

// Whether no author chose its names: nodes are called after what they do, and regions are numbered.
inline bool NamedAfterWork(const v1::Snapshot& snapshot) {
  return snapshot.info().origin() == v1::ORIGIN_IMPORTED ||
         snapshot.info().origin() == v1::ORIGIN_RECORDED;
}

// A node of a kind that this version does not know may be a container.
inline bool MayHaveBodies(v1::NodeKind kind) {
  return kind == v1::NODE_KIND_CHILD || kind == v1::NODE_KIND_CONDITIONAL ||
         kind == v1::NODE_KIND_UNSPECIFIED;
}

// "kernel", "memcpy", "conditional"; "unknown" for NODE_KIND_UNSPECIFIED.
std::string KindName(v1::NodeKind kind);
// As KindName, but "if", "while" or "switch" for a conditional node.
std::string KindName(const v1::SnapshotNode& node);
// "app.py:12", or "main (app)" where there is no line. An installed Python package's path starts
// at the package.
std::string LocationText(const v1::SourceLocation& location);
// "256", or "16x16" without its trailing ones.
std::string DimText(const v1::Dim3& size);
// "x[2:6]" in elements where the bytes line up with them, else "bytes 3 to 9 of x". A pitched
// access gives its hull and rows; a condition or event, its name. `buffer` may be null.
std::string AccessText(const v1::Access& access, const v1::SnapshotBuffer* buffer);

// A struct's bytes in hex, with ".." for each that it withholds, or that `partner` does.
std::string RawText(const v1::ArgumentValue& argument, const v1::ArgumentValue* partner = nullptr);

}  // namespace gpugraph
