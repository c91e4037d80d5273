#include "client/recorder/collector/recording_writer.h"

#include <cerrno>
#include <cstring>

#include "core/analysis/checks/report_text.h"
#include "core/base/text.h"
#include "core/formats/recording/recording_file.h"

namespace gpugraph::recorder {

std::string RecordingWriter::NextGraphName() { return absl::StrCat("graph", ++graphs_named_); }

bool RecordingWriter::Full() const {
  return summary_.graphs().size() >= kUsualGraphs || bytes_ >= kUsualBytes;
}

void RecordingWriter::Append(const std::string& text) {
  if (!file_.valid()) return;
  for (absl::string_view rest = text; !rest.empty();) {
    const ssize_t written = write(file_.get(), rest.data(), rest.size());
    if (written < 0) {
      warn_(absl::StrCat("The recording ends here: ", std::strerror(errno), "."));
      file_ = {};
      return;
    }
    rest.remove_prefix(written);
  }
}

void RecordingWriter::Write(v1::RecordingLine line) {
  const std::string text = RecordingLineText(line);
  if (bytes_ + text.size() > kMaxRecordingBytes) {
    if (file_.valid()) warn_("The recording ends here, at " + ByteSize(kMaxRecordingBytes) + ".");
    file_ = {};
    return;
  }
  const bool was_full = Full();
  const std::string graph = line.graph();
  if (uploader_ != nullptr) uploader_->Add(line);
  const bool snapshot = line.has_snapshot();
  // What could not be read back would spoil the whole file.
  if (const absl::Status added = summary_.Add(std::move(line)); !added.ok()) {
    if (snapshot) warn_(absl::StrCat(graph, " is left out. ", added.message()));
    return;
  }
  bytes_ += text.size();
  Append(text);
  if (Full() && !was_full) warn_("The recording is large. It now takes only graphs with errors.");
}

void RecordingWriter::Alert(const v1::Finding& finding) {
  warn_("A graph seems to hang.\n" + FindingText(finding));
}

}  // namespace gpugraph::recorder
