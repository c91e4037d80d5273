// Runs a program with the probe in each of its processes, and records what they report.
#pragma once

#include <string>
#include <vector>

#include "client/recorder/collector/uploader.h"
#include "core/base/descriptor.h"
#include "core/formats/recording/recording.h"
#include "core/recording/ledger.h"

namespace gpugraph::recorder {

struct RecordOptions {
  std::vector<std::string> command;
  Modes modes;
  absl::Duration patience;
  // May be none.
  Descriptor file;
  // Empty for no daemon.
  Uploader::Connect connect;
  Uploader::Warn warn;
};

struct Recorded {
  // Without snapshots.
  Recording recording;
  bool file_is_whole = false;
  // As waitpid gives it.
  int wait_status = 0;
};

// It fails only before the program starts. Call it while this process has one thread.
absl::StatusOr<Recorded> Record(RecordOptions options);

}  // namespace gpugraph::recorder
