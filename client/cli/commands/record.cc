// gpugraph record
#include <fcntl.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "client/cli/commands/command.h"
#include "client/cli/report/recording_report.h"
#include "client/recorder/collector/collector.h"
#include "client/recorder/collector/program.h"
#include "core/base/text.h"
#include "core/findings/report.h"
#include "core/findings/report_text.h"

namespace gpugraph::cli {
namespace {

// The report at the end is short. `check` has the rest.
constexpr size_t kMaxReportedParagraphs = 20;

std::string ClosingReport(const recorder::Recorded& recorded, const v1::CheckReport& report,
                          const std::string& path) {
  const Recording& recording = recorded.recording;
  const std::string warnings = RecordingWarnings(recording);
  const std::string findings = FindingsText(report, v1::SEVERITY_WARNING, kMaxReportedParagraphs);
  const std::string more =
      recorded.file_is_whole
          ? absl::StrCat("`gpugraph check ", Printable(path), "` says what was not checked.")
          : "";
  if (recording.graphs().empty()) {
    return absl::StrCat(warnings, "gpugraph: ",
                        !warnings.empty() ? "No CUDA graph was recorded."
                        : recording.processes().empty()
                            ? "The program made no CUDA graph, and did not start CUDA."
                            : "The program made no CUDA graph.",
                        "\n\n", findings, findings.empty() ? "" : more);
  }
  return absl::StrCat(warnings, "gpugraph: Recorded ", Count(recording.graphs().size(), "graph"),
                      recorded.file_is_whole ? " in " + Printable(path) : "", ".\n\n",
                      RecordingText(recording), "\n",
                      !findings.empty()  ? findings
                      : warnings.empty() ? "No error or warning. "
                                         : "No error or warning in what was recorded. ",
                      more);
}

class RecordCommand : public Command {
 public:
  Usage Describe() override {
    return {
        "record",
        "Run a program unchanged, and record and check its CUDA graphs",
        {{"COMMAND", "", "The program and its arguments, after --", Into(command_)},
         {"-o,--output", "FILE", "Where to record (default: the first free recordingN.jsonl)",
          Into(path_)},
         {"--accesses", "", "Measure what kernels read and write, to find races. Slow",
          Into(modes_.accesses)},
         {"--pools", "", "Follow PyTorch's caching allocator", Into(modes_.pools)},
         {"--trail", "", "Name the node that faults or hangs", Into(modes_.trail)},
         {"--timeout", "TIME", "With --trail, how long a node runs before it is said to hang (5s)",
          Into(timeout_)},
         {"--profile", "N", "Time the nodes in the first N launches of each graph",
          Into(modes_.profile, 1)}},
        "  gpugraph record -- python app.py\n"
        "  gpugraph record -o app.jsonl --pools --accesses -- torchrun --nproc-per-node 2 app.py"};
  }

  absl::Status TakeProgramArguments(const std::vector<std::string>& words) override {
    command_.insert(command_.end(), words.begin(), words.end());
    return absl::OkStatus();
  }

  bool PassesSignalsOn() const override { return true; }

  absl::Status Run(Servers& servers, Output& output) override {
    if (modes_.profile > 0 && (modes_.accesses || modes_.trail)) {
      return Invalid("--accesses and --trail change what --profile would time. Record them apart.");
    }
    if (timeout_ && !modes_.trail) return Invalid("--timeout needs --trail.");
    if (servers.many()) return Invalid("A recording goes to one server.");
    const bool named = !path_.empty();
    recorder::RecordOptions options{command_, modes_, timeout_.value_or(absl::Seconds(5))};
    options.warn = [&](const std::string& line) { output.Remark("gpugraph: warning: " + line); };
    if (!servers.addresses().empty()) options.connect = [&] { return servers.Connect(); };
    GG_ASSIGN_OR_RETURN(options.file, OpenOutput(options.warn));
    const bool made_up = !named && options.file.valid();
    const absl::StatusOr<recorder::Recorded> recorded = recorder::Record(std::move(options));
    const v1::CheckReport report = recorded.ok() ? recorded->recording.Check() : v1::CheckReport();
    const bool pointless = made_up && report.findings().empty() &&
                           (!recorded.ok() || recorded->recording.graphs().empty());
    if (pointless) std::remove(path_.c_str());
    GG_RETURN_IF_ERROR(recorded.status());

    output.Remark(ClosingReport(*recorded, report, path_));
    AddRecordingJson(recorded->recording, output.json().SetFields(report));
    AddFaultJson(report, output.json());
    if (recorded->file_is_whole && !pointless) output.json().Set("recording", path_);
    if (const Recording::Graph* main = recorded->recording.MainGraph()) {
      output.json().Set(
          "summary",
          JsonObject().Set("total_nodes", main->node_count).Set("total_edges", main->edge_count));
    }
    output.Finish(absl::OkStatus());
    recorder::EndLike(recorded->wait_status);
  }

 private:
  // A path that can never work is a mistake. A lack of room only costs the file.
  absl::StatusOr<Descriptor> OpenOutput(const recorder::Uploader::Warn& warn) {
    const bool named = !path_.empty();
    for (int number = 1;; ++number) {
      if (!named) path_ = absl::StrCat("recording", number, ".jsonl");
      Descriptor file(
          open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (named ? 0 : O_EXCL), 0666));
      if (file.valid()) return file;
      const int error = errno;
      if (error == EEXIST) continue;
      const std::string problem =
          absl::StrCat("Cannot write ", Printable(path_), ": ", std::strerror(error), ".");
      if (named && error != ENOSPC && error != EDQUOT) return Invalid(problem);
      warn(problem);
      return file;
    }
  }

  std::vector<std::string> command_;
  std::string path_;
  recorder::Modes modes_;
  std::optional<absl::Duration> timeout_;
};

}  // namespace

std::unique_ptr<Command> NewRecord() { return std::make_unique<RecordCommand>(); }

}  // namespace gpugraph::cli
