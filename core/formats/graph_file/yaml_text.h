// What yaml-cpp needs before it parses, and what its errors need after.
#pragma once

#include <cstddef>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace gpugraph::graph_file {

// Respells the two valid forms that yaml-cpp misreads: lines that end in CR alone, and JSON's
// surrogate pairs. Drops a byte-order mark, so that the parser's positions are those of the result.
std::string ForYamlCpp(absl::string_view text);

// yaml-cpp keeps every token of a {...} or [...] until it closes, at some 250 bytes a value, before
// it reports the first. So the worst is refused by counting punctuation, quoted or not.
absl::Status CheckBulk(absl::string_view text);

// The line that holds `position`, and the likely cause of a syntax error there.
std::string SyntaxAdvice(absl::string_view text, size_t position);

}  // namespace gpugraph::graph_file
