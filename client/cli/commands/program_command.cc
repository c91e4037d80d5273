#include "client/cli/commands/program_command.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "client/cli/report/recording_report.h"
#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

std::string CannotWrite(const std::string& path, int error) {
  return absl::StrCat("Cannot write ", Printable(path), ": ", std::strerror(error), ".");
}

std::string ForShell(const std::string& word) {
  const auto is_plain = [](char one) {
    return absl::ascii_isalnum(one) || absl::StrContains("_-+=.,/:@%", one);
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return absl::StrCat("'", absl::StrReplaceAll(word, {{"'", "'\\''"}}), "'");
}

}  // namespace

std::string NoGraphText(const Recording& recording) {
  if (!RecordingWarnings(recording).empty()) return "No CUDA graph was recorded.";
  return recording.processes().empty()
             ? "The program made no CUDA graph, and none of its processes was seen to start CUDA."
             : "The program made no CUDA graph.";
}

absl::Status ProgramCommand::TakeProgramArguments(const std::vector<std::string>& words) {
  command_.insert(command_.end(), words.begin(), words.end());
  return absl::OkStatus();
}

std::vector<Flag> ProgramCommand::FlagsAround(std::vector<Flag> own) {
  own.insert(own.begin(),
             {{"COMMAND", "", "The program and its arguments, after --", Into(command_)},
              {"-o,--output", "FILE", "Where to record (default: the first free recordingN.jsonl)",
               Into(path_)}});
  own.push_back({"--name", "NAME",
                 "What the recording and the server call it (default: its script or executable)",
                 IntoUtf8(name_)});
  own.push_back({"--journal", "FILE",
                 "Also save all the evidence, with addresses, for a bug report",
                 Into(journal_path_)});
  return own;
}

// A path that can never work is a mistake. A lack of room only costs the file.
absl::StatusOr<Descriptor> ProgramCommand::OpenRecording(const recorder::Feed::Warn& warn) {
  const bool named = !path_.empty();
  for (int number = 1;; ++number) {
    if (!named) path_ = absl::StrCat("recording", number, ".jsonl");
    Descriptor file(
        open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (named ? 0 : O_EXCL), 0666));
    made_up_ = !named && file.valid();
    if (file.valid()) return file;
    const int error = errno;
    if (error == EEXIST) continue;
    if (named && error != ENOSPC && error != EDQUOT) return Invalid(CannotWrite(path_, error));
    warn(CannotWrite(path_, error));
    return file;
  }
}

absl::StatusOr<recorder::RecordOptions> ProgramCommand::Prepare(const recorder::Modes& modes,
                                                                Servers& servers, Output& output) {
  if (servers.many()) return Invalid("A recording goes to one server.");
  recorder::RecordOptions options{command_, modes, timeout_.value_or(absl::Seconds(5))};
  options.name = name_;
  options.listener.warn = [&](const std::string& line) {
    output.Remark("gpugraph: warning: " + line);
  };
  if (!servers.addresses().empty()) options.connect = [&] { return servers.ConnectAfresh(); };
  if (!journal_path_.empty()) {
    options.journal = Descriptor(open(journal_path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    if (!options.journal.valid()) return Invalid(CannotWrite(journal_path_, errno));
    // Not for a device or a pipe.
    if (std::error_code none; std::filesystem::is_regular_file(journal_path_, none))
      fchmod(options.journal.get(), 0600);
  }
  GG_ASSIGN_OR_RETURN(options.file, OpenRecording(options.listener.warn));
  return options;
}

absl::StatusOr<recorder::Recorded> ProgramCommand::Record(recorder::RecordOptions options) {
  absl::StatusOr<recorder::Recorded> recorded = recorder::Record(std::move(options));
  if (made_up_ && (!recorded.ok() || (recorded->recording.graphs().empty() &&
                                      recorded->recording.Check().findings().empty()))) {
    std::remove(std::exchange(path_, "").c_str());
  }
  return recorded;
}

std::string ProgramCommand::PathToRead(const recorder::Recorded& recorded) const {
  std::error_code none;
  return recorded.file_is_whole && !std::filesystem::is_character_file(path_, none) ? path_ : "";
}

void ProgramCommand::AdviseCapsule(const v1::CheckReport& report, const Output& output) const {
  const auto fault = std::ranges::find_if(report.findings(), &v1::Finding::launch);
  if (fault == report.findings().end()) return;
  std::string text = absl::StrCat(
      "To save the first launch that was not seen to end well, for `gpugraph replay`:\n"
      "  gpugraph record --capsule fault.capsule --capsule-graph ",
      fault->graph(), " --capsule-launch ", fault->launch(), " --");
  for (const std::string& word : command_) absl::StrAppend(&text, " ", Printable(ForShell(word)));
  output.Remark(text);
}

void ProgramCommand::FinishOutput(const recorder::Recorded& recorded, const v1::CheckReport& report,
                                  Output& output) const {
  AddRecordingJson(recorded.recording, output.json().SetFields(report));
  AddFaultJson(report, output.json());
  if (!PathToRead(recorded).empty()) output.json().Set("recording", path_);
  if (const Recording::Graph* main = recorded.recording.MainGraph()) {
    output.json().Set(
        "summary",
        JsonObject().Set("total_nodes", main->node_count).Set("total_edges", main->edge_count));
  }
  output.Finish(absl::OkStatus());
}

}  // namespace gpugraph::cli
