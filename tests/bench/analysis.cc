// The command line on large dumps, against Graphviz on the same files.
#include "tests/bench/bench.h"
#include "tests/bench/process.h"
#include "tests/support/model_dump.h"
#include "tests/support/paths.h"

namespace gpugraph::bench {
namespace {

std::string NeedsGraphviz(const v1::Device& /*device*/) {
  const bool found = Wait(Start({"sh", "-c", "command -v gc && command -v dot"})).succeeded;
  return found ? "" : "it needs Graphviz";
}

Exit RunToSuccess(const std::vector<std::string>& command) {
  const Exit exit = Wait(Start(command));
  if (!exit.succeeded) Must(absl::InternalError(command[0] + " failed."));
  return exit;
}

Figure CheckDump(const client::Client& /*daemon*/, const v1::Device& /*device*/) {
  const test::TempDir folder;
  const std::string dump = folder.Write("model.dot", test::ModelDump(100'000));
  Exit check;
  const std::vector<double> times =
      Medians(3, 1,
              {[&] { check = RunToSuccess({test::ProgramPath("gpugraph"), "check", dump}); },
               [&] { RunToSuccess({"gc", "-n", dump}); }});
  return {times[0], times[1], {{"peak_mib", check.peak_mib}}};
}

// No two kernels are alike, so folding is no help.
Figure DrawDump(const client::Client& /*daemon*/, const v1::Device& /*device*/) {
  const test::TempDir folder;
  const std::string dump = folder.Write("model.dot", test::ModelDump(10'000, false));
  Exit dot;
  const std::vector<double> times = Medians(
      1, 1,
      {[&] { RunToSuccess({test::ProgramPath("gpugraph"), "draw", dump, "--format", "svg"}); },
       [&] { dot = Wait(Start({"timeout", "60", "dot", "-Tsvg", dump})); }});
  return {times[0], times[1], {{"dot_finished", dot.succeeded ? 1 : 0}}};
}

}  // namespace

std::vector<Benchmark> AnalysisBenchmarks() {
  return {
      {"check_dump_100000", "gc -n", 1.5, NeedsGraphviz, CheckDump},
      {"draw_10000", "dot -Tsvg, stopped at 60 s", 0, NeedsGraphviz, DrawDump},
  };
}

}  // namespace gpugraph::bench
