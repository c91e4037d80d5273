#include "core/formats/dot_dump/label.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "core/formats/dot_dump/dot_file.h"

namespace gpugraph::dump {
namespace {

constexpr size_t kMaxLeftovers = 64;
constexpr size_t kMaxLeftoverBytes = 200;
constexpr absl::string_view kHidden = "(address)";

// Hides "0x" and five or more significant digits, and nine or more digits of either base alone.
std::string HideAddresses(absl::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t prefix = absl::StartsWithIgnoreCase(text, "0x") ? 2 : 0;
    size_t end = prefix;
    while (end < text.size() && absl::ascii_isxdigit(text[end])) ++end;
    if (prefix == 0 && end > 1 && absl::StartsWithIgnoreCase(text.substr(end - 1), "0x")) --end;
    const size_t significant = end - std::min(end, text.find_first_not_of('0', prefix));
    const bool address = prefix > 0 ? significant >= 5 : significant > 0 && end >= 9;
    end = std::max<size_t>(end, 1);
    absl::StrAppend(&result, address ? kHidden : text.substr(0, end));
    text.remove_prefix(end);
  }
  return result;
}

bool NamesAnAddress(absl::string_view key) {
  const std::string lower = absl::AsciiStrToLower(key);
  return absl::EndsWith(lower, "handle") || absl::EndsWith(lower, "ptr") ||
         absl::StrContains(lower, "addr");
}

}  // namespace

void Label::Parse(absl::string_view text, bool is_record) {
  fields_.clear();
  if (is_record) {
    ParseRecord(text);
  } else {
    ParseLines(text);
  }
}

// "7 (topoId: 4)", "EVENT_RECORD", "event: 0x55BEAE4ED8D0".
void Label::ParseLines(absl::string_view text) {
  for (absl::string_view line :
       absl::StrSplit(text, absl::ByAnyChar("\r\n"), absl::SkipWhitespace())) {
    line = absl::StripAsciiWhitespace(line);
    if (fields_.empty() && absl::ascii_isdigit(line[0])) {
      fields_.push_back({.key = "ID", .value = line});
    } else if (const size_t colon = line.find(": "); colon != absl::string_view::npos) {
      fields_.push_back({.key = line.substr(0, colon), .value = line.substr(colon + 2)});
    } else {
      fields_.push_back({.value = line});
    }
  }
}

// "{KIND | {row} | {row}}", where a row is cells in nested braces.
void Label::ParseRecord(absl::string_view text) {
  cells_.clear();
  int depth = 0;
  bool opens_group = false;
  const char* const end = text.data() + text.size();
  const char* start = text.data();
  for (const char* at = start; at <= end; ++at) {
    const char c = at < end ? *at : '|';
    if (c == '\\' && at + 1 < end) ++at;
    if (c != '{' && c != '|' && c != '}') continue;
    const absl::string_view cell = absl::StripAsciiWhitespace(absl::string_view(start, at - start));
    start = at + 1;
    if (!cell.empty()) cells_.push_back({cell, std::exchange(opens_group, false)});
    opens_group |= c == '{';
    depth += (c == '{' ? 1 : 0) - (c == '}' ? 1 : 0);
    if (!cells_.empty() && (depth <= 1 || at == end)) {
      AddRow(cells_);
      cells_.clear();
    }
  }
}

void Label::AddRow(absl::Span<const Cell> row) {
  const absl::string_view title = row[0].text;
  // A copy's positions are pairs, the last two of which would pass for a table.
  if (title != "srcPos" && AddTable(row)) return;
  for (size_t i = 0; i < row.size(); ++i) {
    if (row[i].opens_group && i + 1 < row.size() && !row[i + 1].opens_group) {
      fields_.push_back({title, row[i].text, row[i + 1].text});
      ++i;
    } else if (title != "srcPos") {
      fields_.push_back({.title = title, .value = row[i].text});
    }
  }
}

// "{title | {key | key} | {value | value}}", with any number of titles.
bool Label::AddTable(absl::Span<const Cell> row) {
  const auto group_before = [&](size_t end) {
    while (end > 0) {
      if (row[--end].opens_group) break;
    }
    return end;
  };
  const size_t values = group_before(row.size());
  const size_t keys = group_before(values);
  if (values - keys != row.size() - values) return false;
  for (size_t i = 0; keys + i < values; ++i) {
    fields_.push_back({keys > 0 ? row[0].text : "", row[keys + i].text, row[values + i].text});
  }
  return true;
}

std::optional<absl::string_view> Label::Take(absl::string_view key) {
  std::optional<absl::string_view> taken;
  TakeIf(key, [&](absl::string_view value) {
    taken = value;
    return true;
  });
  return taken;
}

std::optional<uint64_t> Label::TakeNumber(absl::string_view key) {
  uint64_t number = 0;
  const bool taken = TakeIf(key, [&](absl::string_view value) {
    return absl::StartsWithIgnoreCase(value, "0x") ? absl::SimpleHexAtoi(value, &number)
                                                   : absl::SimpleAtoi(value, &number);
  });
  return taken ? std::optional(number) : std::nullopt;
}

void Label::DropRow(absl::string_view title) {
  for (Field& field : fields_) field.taken |= field.title == title;
}

std::vector<std::pair<absl::string_view, absl::string_view>> Label::TakeGraphNames() {
  std::vector<std::pair<absl::string_view, absl::string_view>> names;
  for (Field& field : fields_) {
    if (field.taken || !IsGraphName(field.value)) continue;
    field.taken = true;
    names.emplace_back(field.key, field.value);
  }
  return names;
}

std::vector<std::string> Label::Leftovers() const {
  std::vector<std::string> lines;
  for (const auto& [title, key, value, taken] : fields_) {
    if (taken) continue;
    if (lines.size() == kMaxLeftovers) {
      lines.emplace_back("and more");
      break;
    }
    std::string line(title == key || title == value ? "" : title);
    absl::StrAppend(&line, line.empty() || key.empty() ? "" : " ", key);
    absl::StrAppend(&line, line.empty() ? "" : ": ", NamesAnAddress(key) ? kHidden : value);
    lines.push_back(Shorten(HideAddresses(Unescape(line)), kMaxLeftoverBytes));
  }
  return lines;
}

std::string Unescape(absl::string_view value) {
  std::string text;
  text.reserve(value.size());
  for (size_t i = 0; i < value.size(); ++i) {
    if (value[i] == '\\' && i + 1 < value.size() && absl::ascii_ispunct(value[i + 1])) ++i;
    if (absl::ascii_isprint(value[i])) {
      text += value[i];
    } else if (value[i] != '\r') {
      absl::StrAppendFormat(&text, "\\x%02x", static_cast<unsigned char>(value[i]));
    }
  }
  return text;
}

}  // namespace gpugraph::dump
