// Runs a program with the probe in each of its processes, and records what they report.
#pragma once

#include <string>
#include <vector>

#include "client/recorder/collector/capsule/capsule_saver.h"
#include "client/recorder/collector/recording_writer.h"
#include "core/base/descriptor.h"
#include "core/formats/recording/recording.h"
#include "core/recording/history/history.h"

namespace gpugraph::recorder {

struct RecordOptions {
  std::vector<std::string> command;
  Modes modes;
  absl::Duration patience;
  // Empty for that of its script or executable.
  std::string name;
  // Either may be none.
  Descriptor file;
  Descriptor journal;
  CapsuleOptions capsule;
  // Empty for no daemon.
  Feed::Connect connect;
  // Whether the program's input and output are /dev/null, and when it is then killed.
  bool quiet = false;
  absl::Duration limit = absl::InfiniteDuration();

  // These are called on other threads. `progress` may be empty, and `remark` is for a capsule.
  CapsuleSaver::Remark remark;
  RecordingWriter::Listener listener;
  std::function<void(absl::Duration elapsed, size_t graphs, const History::Totals&)> progress;
};

struct Recorded {
  // Without snapshots.
  Recording recording;
  bool file_is_whole = false;
  History::Totals totals;
  // As CapsuleSaver::outcome.
  absl::StatusOr<std::string> capsule;
  // As waitpid gives it.
  int wait_status = 0;
  // Whether someone asked this process to end.
  bool interrupted = false;
  absl::Duration elapsed;
};

// It fails only before the program starts. Call it while this process has one thread.
absl::StatusOr<Recorded> Record(RecordOptions options);

}  // namespace gpugraph::recorder
