// Numbers as people write them in graph files and on the command line.
#pragma once

#include <optional>

#include "absl/strings/string_view.h"
#include "gpugraph/v1/types.pb.h"

namespace gpugraph {

// Reads 12, -0x1f, 1.5e-3, .inf, .nan, true and false into a scalar without a type. Integers of up
// to 64 bits stay exact.
std::optional<v1::Scalar> ParseNumber(absl::string_view text);

}  // namespace gpugraph
