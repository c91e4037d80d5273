#include "core/formats/graph_file/yaml_text.h"

#include <algorithm>
#include <cstdint>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"

namespace gpugraph::graph_file {
namespace {

constexpr uint64_t kMaxInlineValues = 8'000'000;
// Far above the real limit, since brackets in names and comments count here too.
constexpr int64_t kMaxOpenBrackets = 100'000;
constexpr size_t kEscapeBytes = 6;

// The low ten bits of a \uXXXX at the start of `text`, if it lies in the block of `first`. Else -1.
int SurrogateBits(absl::string_view text, int first) {
  int unit = 0;
  const bool escape = text.size() >= kEscapeBytes && absl::StartsWith(text, "\\u") &&
                      absl::SimpleHexAtoi(text.substr(2, 4), &unit);
  return escape && (unit & ~0x3FF) == first ? unit & 0x3FF : -1;
}

std::string JoinSurrogates(absl::string_view json) {
  std::string result;
  for (size_t at = json.find('\\'); at != absl::string_view::npos; at = json.find('\\')) {
    const int high = SurrogateBits(json.substr(at), 0xD800);
    const int low = high < 0 ? -1 : SurrogateBits(json.substr(at + kEscapeBytes), 0xDC00);
    absl::StrAppend(&result, json.substr(0, low < 0 ? at + 2 : at));
    if (low >= 0) absl::StrAppendFormat(&result, "\\U%08X", 0x10000 + (high << 10) + low);
    json.remove_prefix(std::min(json.size(), at + (low < 0 ? 2 : 2 * kEscapeBytes)));
  }
  return absl::StrCat(result, json);
}

}  // namespace

std::string ForYamlCpp(absl::string_view text) {
  text = StripByteOrderMark(text);
  const bool json = absl::StartsWith(absl::StripLeadingAsciiWhitespace(text), "{");
  std::string result = json ? JoinSurrogates(text) : std::string(text);
  if (!absl::StrContains(result, '\n')) std::ranges::replace(result, '\r', '\n');
  return result;
}

absl::Status CheckBulk(absl::string_view text) {
  uint64_t values = 0;
  int64_t open = 0;
  for (const char c : text) {
    if (c == ',' || c == '[' || c == '{') ++values;
    if (c == '[' || c == '{') ++open;
    if ((c == ']' || c == '}') && open > 0) --open;
    if (open > kMaxOpenBrackets) return Invalid("The file nests far too deeply.");
  }
  if (values <= kMaxInlineValues) return absl::OkStatus();
  return Invalid("The file has more than the limit of ", Grouped(kMaxInlineValues),
                 " values in [] and {}. Send large data through the API's WriteBuffer.");
}

std::string SyntaxAdvice(absl::string_view text, size_t position) {
  if (position >= text.size()) return " Is a bracket or a quote left open?";
  const size_t start = position == 0 ? 0 : text.rfind('\n', position - 1) + 1;
  const absl::string_view line = text.substr(start, text.find('\n', position) - start);
  if (!IsUtf8(line)) return " Save the file as UTF-8.";

  const absl::string_view words = absl::StripAsciiWhitespace(line);
  std::string advice = absl::StrCat(" The line is ", Quote(words), ".");
  if (text[position] == '[' && position > 0 && absl::ascii_isalnum(text[position - 1])) {
    advice += " Inside [] or {}, put a range in quotes, as in \"x[2:6]\".";
  } else if (absl::StrContains(line.substr(0, line.find_first_not_of(" \t")), '\t')) {
    advice += " Indent with spaces, not tabs.";
  } else if (absl::StrContains(text, "\u00A0")) {
    advice += " The file holds a no-break space, which YAML does not take for a space.";
  }
  return advice;
}

}  // namespace gpugraph::graph_file
