// What a snapshot takes straight from the device's values: all that is neither address nor handle.
#pragma once

#include <vector>

#include "core/native/native_node.h"

namespace gpugraph {

// Sets the node's kind, and its parameters but for names, memory and a kernel's arguments.
void SetPlainParameters(const native::Node& native, v1::SnapshotNode& node);

v1::Edge EdgeOf(const native::Dependency& dependency, uint32_t from_id, uint32_t to_id);

}  // namespace gpugraph
