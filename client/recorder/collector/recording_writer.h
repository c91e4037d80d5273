// The outlet of a program's ledgers: the file, the daemon, and the summary for the last report.
#pragma once

#include <string>

#include "client/recorder/collector/uploader.h"
#include "core/recording/publisher.h"
#include "core/base/descriptor.h"
#include "core/formats/recording/recording.h"

namespace gpugraph::recorder {

class RecordingWriter final : public Outlet {
 public:
  // Past these, a graph is written only for an error.
  static constexpr size_t kUsualGraphs = 10'000;
  static constexpr size_t kUsualBytes = 512 << 20;

  // `file` may be none, and `uploader` null. `warn` takes whole lines for the terminal.
  RecordingWriter(Descriptor file, Uploader* uploader, Uploader::Warn warn)
      : file_(std::move(file)), uploader_(uploader), warn_(std::move(warn)) {}

  std::string NextGraphName() override;
  bool Full() const override;
  void Write(v1::RecordingLine line) override;
  void Alert(const v1::Finding& finding) override;

  // Whether the file has every line.
  bool whole() const { return file_.valid(); }
  Recording TakeSummary() && { return std::move(summary_); }

 private:
  void Append(const std::string& text);

  Descriptor file_;
  Uploader* uploader_;
  Uploader::Warn warn_;
  Recording summary_{/*keep_snapshots=*/false};
  size_t graphs_named_ = 0;
  size_t bytes_ = 0;
};

}  // namespace gpugraph::recorder
