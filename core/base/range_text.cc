#include "core/base/range_text.h"

#include <limits>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph {

absl::StatusOr<v1::BufferRange> ParseRange(absl::string_view text) {
  v1::BufferRange range;
  const size_t bracket = text.find('[');
  if (bracket == absl::string_view::npos) {
    range.set_buffer(std::string(text));
    return range;
  }
  range.set_buffer(std::string(absl::StripTrailingAsciiWhitespace(text.substr(0, bracket))));
  absl::string_view inside = text.substr(bracket + 1);
  bool valid = absl::ConsumeSuffix(&inside, "]");
  const std::vector<absl::string_view> bounds = absl::StrSplit(inside, absl::MaxSplits(':', 1));
  const auto omitted = [](absl::string_view bound) {
    return absl::StripAsciiWhitespace(bound).empty();
  };
  const auto index = [&](absl::string_view bound) {
    uint64_t value = 0;
    valid &= absl::SimpleAtoi(bound, &value) && value != std::numeric_limits<uint64_t>::max();
    return value;
  };
  if (bounds.size() == 1) {
    range.set_begin(index(bounds[0]));
    range.set_end(range.begin() + 1);
  } else {
    if (!omitted(bounds[0])) range.set_begin(index(bounds[0]));
    if (!omitted(bounds[1])) range.set_end(index(bounds[1]));
  }
  if (!valid) {
    return Invalid(Quote(text), " is not a range. Write x[2:6] for elements 2 to 5, or x[2:], ",
                   "x[:6] or x[2].");
  }
  return range;
}

}  // namespace gpugraph
