// A report's findings as short lines, so that a test can state all of them.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "core/analysis/checks/checks.h"
#include "tests/core/analysis/graphs.h"

namespace gpugraph::test {

using Lines = std::vector<std::string>;

// Such as "error race a b". "refused" stands for an error that prevents a launch.
inline Lines Found(const v1::Snapshot& snapshot, v1::Severity down_to = v1::SEVERITY_NOTE) {
  const v1::CheckReport report = RunChecks(snapshot);
  Lines lines;
  for (const v1::Finding& finding : report.findings()) {
    if (finding.severity() > down_to) continue;
    Lines words = {Lines{"", "error", "warning", "note"}[finding.severity()], finding.code()};
    if (finding.prevents_launch()) words[0] = words[0] == "error" ? "refused" : "inconsistent";
    words.insert(words.end(), finding.nodes().begin(), finding.nodes().end());
    lines.push_back(absl::StrJoin(words, " "));
  }
  return lines;
}

inline std::string FirstMessage(const v1::Snapshot& snapshot) {
  const v1::CheckReport report = RunChecks(snapshot);
  return report.findings().empty() ? "" : report.findings(0).message();
}

}  // namespace gpugraph::test
