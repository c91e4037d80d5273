// gpugraph diagnose
#include <fcntl.h>
#include <sys/mman.h>

#include <fstream>
#include <set>

#include "absl/strings/str_join.h"
#include "client/cli/commands/program_command.h"
#include "client/cli/report/memory_report.h"
#include "client/cli/report/recording_report.h"
#include "client/recorder/collector/program.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/findings/report.h"
#include "core/findings/report_text.h"
#include "core/formats/recording/timed_run.h"

namespace gpugraph::cli {
namespace {

constexpr recorder::Modes kAllModes{.accesses = true, .pools = true, .trail = true, .eager = true};

std::string TotalsText(size_t graphs, const recorder::History::Totals& totals) {
  return absl::StrCat(Count(graphs, "graph"), ", ", Grouped(totals.launches),
                      totals.launches == 1 ? " launch (" : " launches (",
                      Grouped(totals.measured_launches), " measured) and ",
                      Count(totals.eager_works, "operation"), " outside graphs");
}

// The gaps of the whole recording are told as warnings, and a note's check is not worth the room.
std::string UncheckedText(const v1::CheckReport& report, const std::string& path) {
  std::set<std::string> codes;
  for (const v1::SkippedCheck& skipped : report.skipped()) {
    if (std::ranges::any_of(kCodes, [&](const CodeEntry& entry) {
          return entry.name == skipped.code() && entry.severity != v1::SEVERITY_NOTE;
        })) {
      codes.insert(skipped.code());
    }
  }
  if (codes.empty()) return "";
  return absl::StrCat("Not fully checked: ", absl::StrJoin(codes, ", "), ".",
                      path.empty() ? "" : " `gpugraph check " + Printable(path) + "` says why.");
}

class DiagnoseCommand : public ProgramCommand {
 public:
  Usage Describe() override {
    return {"diagnose", "Run a program unchanged, and say what is wrong with its CUDA graphs",
            FlagsAround({{"--once", "", "Never run the program a second time", Into(once_)},
                         {"--stacks", "", "Show each place's whole call stack", Into(stacks_)},
                         {"--timeout", "TIME",
                          "How long a node runs before it is said to hang (5s)", Into(timeout_)}}),
            "  gpugraph diagnose -- python app.py\n"
            "  gpugraph diagnose -o app.jsonl --once -- torchrun --nproc-per-node 2 app.py"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    GG_ASSIGN_OR_RETURN(recorder::RecordOptions options, Prepare(kAllModes, servers, output));
    if (!once_) {
      output.Remark(
          "gpugraph: If the program faults or seems to lose time, it may be run a second time, "
          "without its input and output. --once forbids that.");
    }
    // A hang may never let the report come.
    options.listener.error = [&](const v1::Finding& error) {
      const std::string text = FindingText(error);
      output.Remark("gpugraph: " +
                    (error.code() == "hang" ? text : text.substr(0, text.find('\n'))));
    };
    options.progress = Progress(output);
    const absl::Duration patience = options.patience;
    GG_ASSIGN_OR_RETURN(recorder::Recorded recorded, Record(std::move(options)));
    if (!once_ && !recorded.interrupted) {
      if (recorded.totals.unclear_fault) {
        FaultAgain(patience, recorded, output);
      } else if (recorded.totals.wants_timing && !HasErrors(recorded.recording.Check())) {
        TimeAgain(patience, recorded, output);
      }
    }
    const v1::CheckReport report = recorded.recording.Check();
    output.Remark(Report(recorded, report));
    AdviseCapsule(report, output);
    FinishOutput(recorded, report, output);
    if (HasErrors(report)) _exit(1);
    recorder::EndLike(recorded.wait_status);
  }

 private:
  // Ever more rarely, and only if there is news.
  static decltype(recorder::RecordOptions::progress) Progress(Output& output) {
    return [&output, next = absl::Seconds(3), last = TotalsText(0, {})](
               absl::Duration elapsed, size_t graphs,
               const recorder::History::Totals& totals) mutable {
      if (elapsed < next) return;
      const std::string text = TotalsText(graphs, totals);
      if (std::exchange(last, text) == text) return;
      next = elapsed + std::clamp(elapsed / 2, absl::Seconds(3), absl::Minutes(1));
      output.Remark(
          absl::StrCat("gpugraph: After ", absl::ToInt64Seconds(elapsed), " s: ", text, "."));
    };
  }

  recorder::RecordOptions SecondRun(const recorder::Modes& modes, absl::Duration patience,
                                    absl::Duration limit, Output& output) const {
    recorder::RecordOptions options{command_, modes, patience};
    options.quiet = true;
    options.limit = limit;
    options.listener.warn = [](const std::string& /*in its report*/) {};
    options.progress = Progress(output);
    return options;
  }

  // What the second run finds of lost time is added to the first's recording.
  void TimeAgain(absl::Duration patience, recorder::Recorded& first, Output& output) const {
    output.Remark(
        "gpugraph: The program seems to lose time, which cannot be measured while its kernels are "
        "watched. Running it again at full speed; Ctrl-C skips this.");
    const absl::StatusOr<recorder::Recorded> second = recorder::Record(
        SecondRun({.profile = 3}, patience, 2 * first.elapsed + absl::Seconds(10), output));
    if (!second.ok() || second->wait_status != first.wait_status ||
        second->recording.processes().size() != first.recording.processes().size()) {
      return output.Remark("gpugraph: It ended in another way, so its times are not used.");
    }
    std::string text;
    for (const v1::RecordingLine& line : WithTimesOf(second->recording, first.recording)) {
      if (first.recording.Add(line).ok()) text += RecordingLineText(line);
    }
    if (!PathToRead(first).empty()) {
      first.file_is_whole = (std::ofstream(path_, std::ios::app) << text << std::flush).good();
    }
  }

  // The second run takes the place of the first if it faults too.
  void FaultAgain(absl::Duration patience, recorder::Recorded& first, Output& output) {
    constexpr int kSlowdown = 30;
    recorder::RecordOptions options =
        SecondRun(kAllModes, patience, kSlowdown * first.elapsed, output);
    options.modes.thorough = true;
    const Descriptor scratch(memfd_create("gpugraph-recording", MFD_CLOEXEC));
    options.file = Descriptor(fcntl(scratch.get(), F_DUPFD_CLOEXEC, 0));
    output.Remark(
        "gpugraph: The device faulted while kernels were not closely watched, as that is slow. "
        "Running the program again to see where; Ctrl-C skips this.");
    absl::StatusOr<recorder::Recorded> second = recorder::Record(std::move(options));
    const v1::CheckReport report = second.ok() ? second->recording.Check() : v1::CheckReport();
    if (std::ranges::count(report.findings(), "fault", &v1::Finding::code) == 0) {
      return output.Remark("gpugraph: It did not fault again, so this is the first run's report.");
    }
    const auto text = ReadFile(absl::StrCat("/proc/self/fd/", scratch.get()), kMaxRecordingBytes);
    second->file_is_whole &= first.file_is_whole && text.ok() && WriteFile(path_, *text).ok();
    first = *std::move(second);
  }

  std::string Report(const recorder::Recorded& recorded, const v1::CheckReport& report) const {
    const Recording& recording = recorded.recording;
    const std::string warnings = RecordingWarnings(recording);
    const std::string path = PathToRead(recorded);
    const size_t errors = CountFindings(report, v1::SEVERITY_ERROR);
    const size_t cautions = CountFindings(report, v1::SEVERITY_WARNING);
    std::string text =
        absl::StrCat("\n", OutOfMemoryText(recording),
                     FindingsText(report, v1::SEVERITY_WARNING, kMaxReportedParagraphs,
                                  stacks_ ? Stacks::kShown : Stacks::kHidden),
                     warnings, "gpugraph: ");
    if (recording.graphs().empty()) return text + NoGraphText(recording);
    return absl::StrCat(
        text,
        errors + cautions == 0
            ? "No error or warning"
            : absl::StrCat(Count(errors, "error"), " and ", Count(cautions, "warning")),
        " in ", TotalsText(recording.graphs().size(), recorded.totals), ".\n",
        recorded.totals.unclear_fault ? "Kernels were not closely watched when the device faulted. "
                                      : "",
        UncheckedText(report, path));
  }

  bool once_ = false;
  bool stacks_ = false;
};

}  // namespace

std::unique_ptr<Command> NewDiagnose() { return std::make_unique<DiagnoseCommand>(); }

}  // namespace gpugraph::cli
