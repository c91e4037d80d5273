// What turns one graph into another.
#pragma once

#include <string>

#include "gpugraph/v1/diff.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// Nodes match by name where an author chose the names, and otherwise by content and position.
// Changes to nodes come first, then changes to edges. docs/diff.md has the rules.
v1::Diff DiffSnapshots(const v1::Snapshot& before, const v1::Snapshot& after);

// One line for each change, then the totals and the prediction for cuGraphExecUpdate.
std::string DiffText(const v1::Diff& diff);

}  // namespace gpugraph
