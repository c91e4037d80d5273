// DOT becomes an image, by Graphviz's libraries, in the program gpugraph-render beside this one.
#pragma once

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace gpugraph {

enum class ImageFormat : uint8_t { kSvg, kPng, kDot };

// FAILED_PRECONDITION if a program, library or plugin that the format needs is missing.
absl::StatusOr<std::string> Render(absl::string_view dot, ImageFormat format);

}  // namespace gpugraph
