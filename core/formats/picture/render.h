// DOT becomes an image, by Graphviz's `dot` program. It is run and not linked, so that gpugraph
// starts on a host without it.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace gpugraph {

enum class ImageFormat : uint8_t { kSvg, kPng, kDot };

// FAILED_PRECONDITION if the format needs `dot` and it is not on the PATH.
absl::StatusOr<std::string> Render(absl::string_view dot, ImageFormat format);

}  // namespace gpugraph
