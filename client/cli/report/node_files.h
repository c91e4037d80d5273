// What one node of a capsule finds and leaves in memory, as NumPy's .npy files.
#pragma once

#include <string>

#include "client/cli/input/placed_capsule.h"

namespace gpugraph::cli {

// It makes the folder, and reports each file.
absl::Status SaveNodeFiles(PlacedCapsule& placed, const std::string& node,
                           const std::string& folder, Output& output);

}  // namespace gpugraph::cli
