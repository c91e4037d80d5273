// Whole reports: on the examples, on real dumps, and as text.

#include <map>

#include "absl/strings/match.h"
#include "core/findings/report_text.h"
#include "tests/core/analysis/checks/found.h"
#include "tests/support/model_dump.h"
#include "tests/support/paths.h"
#include "tests/support/random_graph.h"

namespace gpugraph::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Key;
using ::testing::Not;
using ::testing::Pair;

std::map<std::string, std::string> SkippedChecks(const v1::Snapshot& snapshot) {
  const v1::CheckReport report = RunChecks(snapshot);
  std::map<std::string, std::string> reasons;
  for (const v1::SkippedCheck& check : report.skipped()) reasons[check.code()] = check.reason();
  return reasons;
}

TEST(Examples, GiveExactlyTheirExpectedErrors) {
  int faulty = 0;
  for (const auto& entry : std::filesystem::directory_iterator(ExamplePath("graphs"))) {
    if (entry.path().extension() != ".yaml") continue;
    SCOPED_TRACE(entry.path());
    const std::string text = TextOf(entry.path());
    const std::string expectation = text.substr(0, text.find('\n'));
    const v1::CheckReport report = RunChecks(PlanText(text, entry.path()));
    Lines errors;
    for (const v1::Finding& finding : report.findings()) {
      if (finding.severity() != v1::SEVERITY_ERROR) continue;
      errors.push_back(absl::StrCat("[\"", finding.code(), "\", \"",
                                    absl::StrJoin(finding.nodes(), "\", \""), "\"]"));
    }
    if (absl::StrContains(expectation, "\"errors\"")) {
      ++faulty;
      EXPECT_THAT(expectation, HasSubstr("\"errors\": [" + absl::StrJoin(errors, ", ") + "]"));
    } else {
      EXPECT_THAT(Found(PlanText(text, entry.path()), v1::SEVERITY_WARNING), IsEmpty());
    }
  }
  EXPECT_GE(faulty, 3);
}

TEST(RandomGraphs, GiveNoErrorWarningOrRedundantEdge) {
  const RandomGraphOptions options = RandomGraphOptions::Everything();
  for (int seed = 0; seed < 100; ++seed) {
    std::mt19937_64 random(seed);
    v1::GraphSpec spec = RandomGraph(random, options);
    for (int round = 0; round < seed % 4; ++round) RandomEdits(random, options, spec);
    ASSERT_THAT(Found(ValueOrFail(PlanOffline(spec))),
                testing::Each(
                    testing::AllOf(testing::StartsWith("note "), Not(HasSubstr("redundant-edge")))))
        << "seed " << seed;
  }
}

TEST(Dumps, GiveNoErrorOrWarning) {
  for (const auto& entry : std::filesystem::directory_iterator(DataPath("dot"))) {
    if (entry.path().extension() != ".dot") continue;
    EXPECT_THAT(Found(ImportFile(entry.path()), v1::SEVERITY_WARNING), IsEmpty()) << entry.path();
  }
  EXPECT_THAT(Found(ValueOrFail(ReadDotDump(ModelDump(400), "model.dot")), v1::SEVERITY_WARNING),
              IsEmpty());
}

TEST(Dumps, InOtherFormsGiveOnlyTheirLeak) {
  EXPECT_THAT(Found(ImportFile(DataPath("dot_forms/reused_addresses.dot")), v1::SEVERITY_WARNING),
              ElementsAre("warning leak alloc_8"));
  for (const std::string name : {"cuda_13_2", "grandchild"}) {
    EXPECT_THAT(Found(ImportFile(DataPath("dot_forms/" + name + ".dot")), v1::SEVERITY_WARNING),
                IsEmpty());
  }
}

TEST(Skipped, SaysWhatADumpCannotShow) {
  const auto reasons = SkippedChecks(ImportFile(DataPath("dot/late_join.dot")));
  EXPECT_THAT(reasons, Contains(Pair("race", HasSubstr("no kernel arguments"))));
  EXPECT_THAT(reasons, Contains(Pair("stale-pointer", HasSubstr("recording"))));
  EXPECT_THAT(reasons, Not(Contains(Key("endless-loop"))));
  EXPECT_THAT(SkippedChecks(ImportFile(DataPath("dot/every_kind.plain.dot"))),
              testing::IsSupersetOf({Key("endless-loop"), Key("bad-launch-size"), Key("leak")}));
}

TEST(Skipped, SaysWhatACycleHides) {
  EXPECT_THAT(SkippedChecks(PlanExplicit(R"(
- {name: a, empty: {}, after: [b]}
- {name: b, empty: {}, after: [a]})")),
              Contains(Pair("race", HasSubstr("cycle"))));
  EXPECT_THAT(SkippedChecks(PlanExplicit("- {name: a, empty: {}}")), Not(Contains(Key("race"))));
}

TEST(Report, CountsWhatItDoesNotList) {
  v1::Snapshot graph;
  for (int i = 0; i < 20; ++i) Touch(AddKernel(graph), v1::ACCESS_MODE_WRITE, 0, 4);
  const v1::CheckReport report = RunChecks(graph);
  EXPECT_EQ(report.findings_size(), kMaxFindingsPerCode);
  EXPECT_EQ(report.omitted().at("race"), 20 * 19 / 2 - kMaxFindingsPerCode);
  EXPECT_THAT(ReportText(report), HasSubstr("100 errors.\nNot listed: at least 90 more of race."));
}

TEST(Report, FindsACertainRaceBehindAFloodOfGuesses) {
  v1::Snapshot graph;
  for (int i = 0; i < 200; ++i)
    Touch(AddKernel(graph), v1::ACCESS_MODE_WRITE, 0, 4).set_guessed(true);
  for (int i = 0; i < 2; ++i) Touch(AddKernel(graph), v1::ACCESS_MODE_WRITE, 0, 4, "y");
  EXPECT_THAT(Found(graph, v1::SEVERITY_ERROR), ElementsAre("error race n201 n202"));
  EXPECT_THAT(SkippedChecks(graph), Contains(Pair("race", HasSubstr("stopped early"))));
}

TEST(ReportText, SaysWhereWhatAndHowToMendIt) {
  const v1::CheckReport report =
      RunChecks(PlanText(TextOf(ExamplePath("graphs/race.yaml")), "graphs/race.yaml"));
  EXPECT_THAT(ReportText(report), testing::StartsWith(R"(error  race  graphs/race.yaml:11
  `total` reads x[0:1024] while `double` writes it, and nothing orders them.
  The result can change from launch to launch. Add `after: [double]` to `total`.
)"));
  EXPECT_THAT(ReportText(report), testing::EndsWith("\n1 error.\n"));
}

v1::CheckReport LeaksOfEightGraphs() {
  v1::CheckReport report;
  v1::SourceLocation line;
  line.set_file("/opt/venv/lib/python3.12/site-packages/vllm/runner.py");
  line.set_line(12);
  for (int i = 1; i <= 8; ++i) {
    v1::Finding& leak = *report.add_findings() =
        NewFinding("leak", v1::SEVERITY_WARNING, line, "It leaks.");
    leak.set_graph(absl::StrCat("graph", i));
    leak.set_process_id(7);
  }
  return report;
}

TEST(ReportText, SaysOnceWhatOneLineDoesManyTimes) {
  EXPECT_EQ(ReportText(LeaksOfEightGraphs()), R"(warning  leak  vllm/runner.py:12  graph1  (8 times)
  It leaks.
  7 more like it (in graph2, graph3, graph4, graph5, graph6, graph7, graph8), which --json lists.

8 warnings.
)");
}

TEST(ReportText, KeepsApartWhatHasAnotherCodeOrLineOrNoLine) {
  v1::CheckReport report = LeaksOfEightGraphs();
  report.mutable_findings(1)->set_code("uninitialized-read");
  report.mutable_findings(7)->set_severity(v1::SEVERITY_NOTE);
  report.mutable_findings(2)->mutable_location()->set_line(13);
  for (const int i : {3, 4}) {
    report.mutable_findings(i)->clear_location();
    report.mutable_findings(i)->set_message(absl::StrCat("Leak ", i));
  }
  EXPECT_THAT(ReportText(report),
              testing::AllOf(HasSubstr("(4 times)"), HasSubstr("1 is milder"),
                             HasSubstr("uninitialized-read"), HasSubstr("runner.py:13"),
                             HasSubstr("Leak 3"), HasSubstr("Leak 4")));
  EXPECT_THAT(FindingsText(report, v1::SEVERITY_NOTE, 2),
              testing::EndsWith("Not shown: 3 more findings.\n\n"));
}

TEST(ReportText, CannotSteerATerminal) {
  v1::Snapshot graph;
  graph.mutable_info()->set_origin(v1::ORIGIN_PLANNED);
  for (int i = 0; i < 2; ++i) {
    v1::SnapshotNode& node = AddKernel(graph);
    node.mutable_name()->append("\x1b[2J");
    node.mutable_location()->set_file("\x1b[2J");
    Touch(node, v1::ACCESS_MODE_WRITE, 0, 4, "\x1b[2J");
  }
  EXPECT_THAT(ReportText(RunChecks(graph)),
              testing::AllOf(HasSubstr("race"), Not(HasSubstr("\x1b"))));
}

}  // namespace
}  // namespace gpugraph::test
