#include "core/analysis/checks/report_text.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "core/base/text.h"
#include "core/model/describe.h"

namespace gpugraph {
namespace {

constexpr size_t kReportColumns = 100;

const char* SeverityWord(v1::Severity severity) {
  if (severity == v1::SEVERITY_ERROR) return "error";
  return severity == v1::SEVERITY_WARNING ? "warning" : "note";
}

// Indented lines that break between sentences where they can, and else between words.
std::string IndentedParagraph(absl::string_view text) {
  std::string lines;
  std::string line = " ";
  const auto make_room = [&](size_t size) {
    if (line.size() > 1 && line.size() + 1 + size > kReportColumns) {
      absl::StrAppend(&lines, std::exchange(line, " "), "\n");
    }
  };
  while (!text.empty()) {
    const absl::string_view sentence = text.substr(0, std::min(text.find(". "), text.size()) + 1);
    text.remove_prefix(std::min(text.size(), sentence.size() + 1));
    make_room(sentence.size());
    for (const absl::string_view word : absl::StrSplit(sentence, ' ')) {
      make_room(word.size());
      absl::StrAppend(&line, " ", word);
    }
  }
  return absl::StrCat(lines, line, "\n");
}

std::string SkippedText(const v1::CheckReport& report) {
  std::vector<std::pair<std::string, std::vector<std::string>>> codes_by_reason;
  for (const v1::SkippedCheck& skipped : report.skipped()) {
    auto group = std::ranges::find_if(
        codes_by_reason, [&](const auto& entry) { return entry.first == skipped.reason(); });
    if (group == codes_by_reason.end())
      group = codes_by_reason.insert(group, {skipped.reason(), {}});
    group->second.push_back(skipped.code());
  }
  std::string text;
  for (const auto& [reason, codes] : codes_by_reason) {
    absl::StrAppend(&text, "not fully checked  ", Printable(absl::StrJoin(codes, ", ")), "\n",
                    IndentedParagraph(Printable(reason)));
  }
  return text.empty() ? text : text + "\n";
}

std::string TotalsText(const v1::CheckReport& report) {
  std::map<v1::Severity, uint64_t> counts;
  for (const v1::Finding& finding : report.findings()) ++counts[finding.severity()];
  if (counts.empty()) return "No findings.\n";
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [severity, count] : counts)
    parts.push_back(Count(count, SeverityWord(severity)));
  std::string text = absl::StrCat(absl::StrJoin(parts, ", "), ".\n");
  for (const auto& [code, count] :
       std::map<std::string, uint64_t>(report.omitted().begin(), report.omitted().end())) {
    absl::StrAppend(&text, "Not listed: at least ", Grouped(count), " more of ", Printable(code),
                    ".\n");
  }
  return text;
}

}  // namespace

std::string FindingText(const v1::Finding& finding) {
  std::string text =
      absl::StrCat(SeverityWord(finding.severity()), "  ", Printable(finding.code()));
  if (!finding.location().file().empty()) {
    absl::StrAppend(&text, "  ", Printable(LocationText(finding.location())));
  }
  return absl::StrCat(text, "\n", IndentedParagraph(Printable(finding.message())));
}

std::string ReportText(const v1::CheckReport& report) {
  std::string text;
  for (const v1::Finding& finding : report.findings()) {
    absl::StrAppend(&text, FindingText(finding), "\n");
  }
  return absl::StrCat(text, SkippedText(report), TotalsText(report));
}

}  // namespace gpugraph
