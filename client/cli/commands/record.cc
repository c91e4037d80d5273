// gpugraph record
#include "absl/strings/ascii.h"
#include "client/cli/commands/program_command.h"
#include "client/cli/report/memory_report.h"
#include "client/cli/report/program_report.h"
#include "client/cli/report/recording_report.h"
#include "client/recorder/collector/capsule/capsule_out.h"
#include "client/recorder/collector/program.h"
#include "core/base/text.h"
#include "core/findings/report_text.h"

namespace gpugraph::cli {
namespace {

// Where each process was, if one was still blocked when the program was ended.
std::string HangText(const Recording& recording) {
  const v1::ProgramDetail parts = PartsOf(recording);
  const bool blocked = std::ranges::any_of(parts.processes(), [](const v1::ProgramProcess& one) {
    return one.progress().has_waiting();
  });
  return blocked ? RanksText(parts) : "";
}

std::string ClosingReport(const Recording& recording, const v1::CheckReport& report,
                          const std::string& path) {
  const std::string warnings = RecordingWarnings(recording);
  const std::string findings = FindingsText(report, v1::SEVERITY_WARNING, kMaxReportedParagraphs);
  const std::string more = path.empty() ? ""
                                        : absl::StrCat("`gpugraph check ", Printable(path),
                                                       "` says what was not checked.");
  if (recording.graphs().empty()) {
    return absl::StrCat(warnings, "gpugraph: ", NoGraphText(recording), "\n\n", findings,
                        findings.empty() ? "" : more);
  }
  return absl::StrCat(warnings, "gpugraph: Recorded ", Count(recording.graphs().size(), "graph"),
                      path.empty() ? "" : " in " + Printable(path), ".\n\n",
                      RecordingText(recording), "\n", HangText(recording),
                      !findings.empty()  ? findings
                      : warnings.empty() ? "No error or warning. "
                                         : "No error or warning in what was recorded. ",
                      more);
}

class RecordCommand : public ProgramCommand {
 public:
  Usage Describe() override {
    return {
        "record", "Record and check a program's CUDA graphs, cheaply enough to leave it on",
        FlagsAround(
            {{"--accesses", "", "Measure what graphs read and write, to find races within them",
              Into(modes_.accesses)},
             {"--pools", "", "Give PyTorch's blocks a native stack where there is no Python. Slow",
              Into(modes_.pools)},
             {"--trail", "", "Name the node that faults or hangs", Into(modes_.trail)},
             {"--timeout", "TIME",
              "With --trail, how long a node runs before it is said to hang (5s)", Into(timeout_)},
             {"--profile", "N", "Time the nodes in N launches of each graph",
              Into(modes_.profile, 1)},
             {"--profile-skip", "N", "With --profile, first let N launches of each graph pass (0)",
              Into(modes_.profile_skip)},
             {"--allow-profile", "",
              "With --server, let `gpugraph profile` time launches while it runs",
              Into(modes_.profile_on_demand)},
             {"--capsule", "PATH",
              "Save one launch with its code and memory, for `gpugraph replay`",
              Into(capsule_.path)},
             {"--capsule-graph", "NAME", "Of this graph, such as graph2 (the first to be launched)",
              IntoUtf8(capsule_.graph)},
             {"--capsule-launch", "N", "Its Nth launch (1)", Into(modes_.capsule_launch, 1)},
             {"--capsule-whole", "", "With the memory that no pointer leads to, too",
              Into(capsule_.whole)}}),
        "  gpugraph record -- python app.py\n"
        "  gpugraph record --capsule step.capsule --capsule-launch 40 -- python train.py\n"
        "  gpugraph record -o app.jsonl --server gpu1:7070 -- torchrun --nproc-per-node 2 app.py"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    if (modes_.MayTime() && (modes_.accesses || modes_.trail)) {
      return Invalid("--accesses and --trail change what ",
                     modes_.profile > 0 ? "--profile" : "--allow-profile",
                     " would time. Record them apart.");
    }
    if (modes_.profile_on_demand) GG_RETURN_IF_ERROR(servers.Require("--allow-profile"));
    if (modes_.profile_skip > 0 && modes_.profile == 0)
      return Invalid("--profile-skip needs --profile.");
    if (timeout_ && !modes_.trail) return Invalid("--timeout needs --trail.");
    GG_RETURN_IF_ERROR(CheckCapsuleFlags());
    GG_ASSIGN_OR_RETURN(recorder::RecordOptions options, Prepare(modes_, servers, output));
    options.capsule = capsule_;
    options.remark = [&](const std::string& line) { output.Remark("gpugraph: " + line); };
    options.listener.error = [&](const v1::Finding& error) {
      output.Remark("gpugraph: " + FindingText(error));
    };
    GG_ASSIGN_OR_RETURN(const recorder::Recorded recorded, Record(std::move(options)));
    const v1::CheckReport report = recorded.recording.Check();
    output.Remark(OutOfMemoryText(recorded.recording) +
                  ClosingReport(recorded.recording, report, PathToRead(recorded)));
    if (capsule_.path.empty()) {
      AdviseCapsule(report, output);
    } else if (recorded.capsule.ok()) {
      output.json().Set("capsule", capsule_.path);
      output.Remark("gpugraph: " + *recorded.capsule);
      if (capsule_.graph.empty() && recorded.recording.graphs().size() > 1) {
        output.Remark(absl::StrCat("gpugraph: --capsule-graph chooses among its graphs, of which ",
                                   recorded.recording.MainGraph()->name, " is the main one."));
      }
    } else {
      output.json().Set("capsule_error", recorded.capsule.status().message());
      output.Remark(absl::StrCat("gpugraph: warning: ", recorded.capsule.status().message()));
    }
    FinishOutput(recorded, report, output);
    recorder::EndLike(recorded.wait_status);
  }

 private:
  absl::Status CheckCapsuleFlags() {
    if (capsule_.path.empty()) {
      const bool chosen = !capsule_.graph.empty() || modes_.capsule_launch != 0 || capsule_.whole;
      return chosen ? Invalid("The flags that choose a capsule need --capsule.") : absl::OkStatus();
    }
    if (modes_.accesses || modes_.MayTime()) {
      return Invalid("Save a capsule apart from --accesses and profiles. A replay can do both.");
    }
    absl::AsciiStrToLower(&capsule_.graph);
    modes_.capsule_launch = std::max(modes_.capsule_launch, 1U);
    return recorder::CapsuleOut::Check(capsule_.path);
  }

  recorder::Modes modes_;
  recorder::CapsuleOptions capsule_;
};

}  // namespace

std::unique_ptr<Command> NewRecord() { return std::make_unique<RecordCommand>(); }

}  // namespace gpugraph::cli
