// What `record` and `diagnose` share: a program that runs under the probe, and its recording.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "client/cli/commands/command.h"
#include "client/recorder/collector/collector.h"

namespace gpugraph::cli {

class ProgramCommand : public Command {
 public:
  absl::Status TakeProgramArguments(const std::vector<std::string>& words) override;
  bool RunsAProgram() const override { return true; }

 protected:
  // The program and the recording's path, then `own`, then the other flags that both have.
  std::vector<Flag> FlagsAround(std::vector<Flag> own);
  // Its files are open, and no listener is set but `warn`.
  absl::StatusOr<recorder::RecordOptions> Prepare(const recorder::Modes& modes, Servers& servers,
                                                  Output& output);
  // A recording that was not asked for by name is kept only if it has something to show.
  absl::StatusOr<recorder::Recorded> Record(recorder::RecordOptions options);
  // Empty if there is no file, or it lacks something.
  std::string PathToRead(const recorder::Recorded& recorded) const;
  // After a fault in a graph: the command that would save that launch.
  void AdviseCapsule(const v1::CheckReport& report, const Output& output) const;
  void FinishOutput(const recorder::Recorded& recorded, const v1::CheckReport& report,
                    Output& output) const;

  std::vector<std::string> command_;
  std::string path_;
  std::optional<absl::Duration> timeout_;

 private:
  absl::StatusOr<Descriptor> OpenRecording(const recorder::Feed::Warn& warn);

  std::string name_;
  std::string journal_path_;
  bool made_up_ = false;
};

// The report at the end is short. `check` has the rest.
inline constexpr size_t kMaxReportedParagraphs = 20;

// Why there is no graph, as a sentence.
std::string NoGraphText(const Recording& recording);

}  // namespace gpugraph::cli
