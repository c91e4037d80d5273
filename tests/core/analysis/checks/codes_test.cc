// What the checks find in each case, and the table of codes against its manual.
#include <set>

#include "absl/strings/str_split.h"
#include "tests/core/analysis/checks/code_cases.h"
#include "tests/core/analysis/checks/found.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

class Codes : public testing::TestWithParam<CodeCase> {};

TEST_P(Codes, AreExactlyThese) {
  const v1::Snapshot graph = PlanText(GraphFileOf(GetParam()));
  EXPECT_EQ(absl::StrJoin(Found(graph), "; "), GetParam().findings);
  EXPECT_THAT(FirstMessage(graph), testing::HasSubstr(GetParam().words));
}

INSTANTIATE_TEST_SUITE_P(All, Codes, testing::ValuesIn(kCodeCases),
                         testing::PrintToStringParamName());

TEST(TableOfCodes, IsWhatTheManualLists) {
  std::set<std::string> listed;
  std::string section;
  const std::string manual = TextOf(ProgramPath("../share/findings.md"));
  for (const absl::string_view line : absl::StrSplit(manual, '\n')) {
    if (absl::StartsWith(line, "## ")) section = std::string(line.substr(3));
    if (!absl::StartsWith(line, "| `") ||
        !std::set<std::string>{"Errors", "Warnings", "Notes"}.contains(section))
      continue;
    const std::vector<std::string> cells = absl::StrSplit(line, " | ");
    const std::vector<std::string> name = absl::StrSplit(cells[0], '`');
    EXPECT_TRUE(listed.insert(absl::StrJoin({section, name[1], cells[1]}, ", ")).second) << line;
  }
  std::set<std::string> known;
  for (const CodeEntry& entry : kCodes) {
    known.insert(
        absl::StrCat(Lines{"", "Errors", "Warnings", "Notes"}[entry.severity], ", ",
                     std::string(entry.name), ", ",
                     Lines{"graph", "launch", "measured launch", "recording", "capsule"}.at(
                         static_cast<int>(entry.evidence))));
  }
  EXPECT_EQ(listed, known);
}

}  // namespace
}  // namespace gpugraph::test
