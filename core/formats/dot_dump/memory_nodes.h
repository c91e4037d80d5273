// The labels of the nodes that name memory, in their plain, driver and runtime forms.
#pragma once

#include <vector>

#include "core/formats/dot_dump/label.h"
#include "core/model/regions.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::dump {

// Each fills in the node's parameters, but for its buffers: their addresses go to `uses`.
void ReadMemcpy(Label& label, v1::SnapshotNode& node, std::vector<AddressUse>& uses);
void ReadMemset(Label& label, v1::SnapshotNode& node, std::vector<AddressUse>& uses);
void ReadAllocation(Label& label, v1::SnapshotNode& node, std::vector<AddressUse>& uses);

}  // namespace gpugraph::dump
