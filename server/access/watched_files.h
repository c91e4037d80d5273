// Files that are used together, and again whenever their text changes.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "server/log/log.h"

namespace gpugraph {

// It compares texts, which works however a file is replaced, as through Kubernetes' links.
class WatchedFiles {
 public:
  using Texts = std::vector<std::string>;
  using Use = std::function<absl::Status(const Texts&)>;

  // An empty path has an empty text.
  WatchedFiles(std::vector<std::string> paths, Use use)
      : paths_(std::move(paths)), use_(std::move(use)) {}

  absl::Status Load();
  // Uses a change once two polls agree on it, and so not a file that is half written.
  void Poll(Log& log);

 private:
  absl::StatusOr<Texts> Read() const;

  std::vector<std::string> paths_;
  Use use_;
  absl::StatusOr<Texts> seen_;
  absl::StatusOr<Texts> tried_;
};

}  // namespace gpugraph
