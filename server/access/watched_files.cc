#include "server/access/watched_files.h"

#include <filesystem>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

constexpr size_t kMaxWatchedBytes = 4 << 20;

}  // namespace

absl::StatusOr<WatchedFiles::Texts> WatchedFiles::Read() const {
  Texts texts(paths_.size());
  for (size_t i = 0; i < paths_.size(); ++i) {
    if (paths_[i].empty()) continue;
    if (std::error_code unknown; std::filesystem::is_other(paths_[i], unknown)) {
      return Invalid(Printable(paths_[i]), " must be a regular file, since it is read again.");
    }
    absl::StatusOr<std::string> text = ReadFile(paths_[i], kMaxWatchedBytes);
    if (!text.ok()) return Invalid(text.status().message());
    texts[i] = *std::move(text);
  }
  return texts;
}

absl::Status WatchedFiles::Load() {
  tried_ = seen_ = Read();
  return tried_.ok() ? use_(*tried_) : tried_.status();
}

void WatchedFiles::Poll(Log& log) {
  const absl::StatusOr<Texts> before = std::exchange(seen_, Read());
  if (seen_ != before || seen_ == tried_) return;
  tried_ = seen_;
  const absl::Status used = tried_.ok() ? use_(*tried_) : tried_.status();
  if (used.ok()) return log.Info("reloaded", {{"file", paths_.front()}});
  log.Warn("reload_failed", {{"file", paths_.front()}, {"message", used.message()}});
}

}  // namespace gpugraph
