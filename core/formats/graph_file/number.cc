#include "core/formats/graph_file/number.h"

#include <charconv>
#include <cstdint>
#include <limits>
#include <string>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"

namespace gpugraph {
namespace {

template <typename T, typename... Format>
bool ParseAll(absl::string_view text, T& value, Format... format) {
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, format...);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

std::optional<v1::Scalar> ParseNumber(absl::string_view text) {
  const std::string lower = absl::AsciiStrToLower(text);
  v1::Scalar number;
  if (lower == "true" || lower == "false") {
    number.set_integer(lower == "true" ? 1 : 0);
    return number;
  }
  absl::string_view digits = lower;
  const bool negative = absl::ConsumePrefix(&digits, "-");
  if (!negative) absl::ConsumePrefix(&digits, "+");
  if (absl::StartsWith(digits, "-")) return std::nullopt;
  if (digits == ".inf" || digits == ".nan") digits.remove_prefix(1);
  const int base = absl::ConsumePrefix(&digits, "0x") ? 16 : 10;

  constexpr uint64_t kMaxSigned = std::numeric_limits<int64_t>::max();
  uint64_t whole = 0;
  double real = 0;
  if (ParseAll(digits, whole, base) && (!negative || whole <= kMaxSigned + 1)) {
    if (negative || whole <= kMaxSigned) {
      number.set_integer(static_cast<int64_t>(negative ? 0 - whole : whole));
    } else {
      number.set_unsigned_integer(whole);
    }
  } else if (base == 10 && ParseAll(digits, real)) {
    number.set_real(negative ? -real : real);
  } else {
    return std::nullopt;
  }
  return number;
}

}  // namespace gpugraph
