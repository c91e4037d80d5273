// Buffer ranges as people write them.
#pragma once

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph {

// Reads "x", "x[2:6]", "x[2:]", "x[:6]" or "x[2]". It does not know the buffer's size.
absl::StatusOr<v1::BufferRange> ParseRange(absl::string_view text);

}  // namespace gpugraph
