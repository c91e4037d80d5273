#include "core/formats/recording/earlier_findings.h"

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/findings/report.h"

namespace gpugraph {
namespace {

// Words and bytes may change from one revision to the next, and it is still the same mistake.
std::pair<std::string, std::vector<std::string>> MistakeOf(const v1::Finding& finding) {
  std::vector<std::string> nodes(finding.nodes().begin(), finding.nodes().end());
  std::ranges::sort(nodes);
  return {finding.code(), std::move(nodes)};
}

}  // namespace

v1::CheckReport EarlierFindings(const v1::CheckReport& before, uint64_t revision,
                                const v1::CheckReport& now) {
  std::map<std::pair<std::string, std::vector<std::string>>, v1::Severity> gravest;
  std::map<std::pair<std::string, v1::Severity>, int> counts;
  for (const v1::Finding& finding : now.findings()) {
    gravest.emplace(MistakeOf(finding), finding.severity());
    ++counts[{finding.code(), finding.severity()}];
  }
  v1::CheckReport earlier;
  for (const v1::Finding& finding : before.findings()) {
    const bool withdrawn =
        finding.severity() == v1::SEVERITY_WARNING && revision == 0 && finding.revision() == 0;
    const auto again = gravest.find(MistakeOf(finding));
    if (finding.severity() == v1::SEVERITY_NOTE || withdrawn ||
        (again != gravest.end() && again->second <= finding.severity())) {
      continue;
    }
    const std::string& code = finding.code();
    const bool room = counts[{code, finding.severity()}]++ < kMaxFindingsPerCode;
    if (!now.omitted().contains(code) && (!room || before.omitted().contains(code))) {
      (*earlier.mutable_omitted())[code] =
          before.omitted().contains(code) ? before.omitted().at(code) : 1;
    }
    if (!room) continue;
    v1::Finding& kept = *earlier.add_findings() = finding;
    if (kept.revision() == 0) kept.set_revision(revision);
  }
  return earlier;
}

}  // namespace gpugraph
