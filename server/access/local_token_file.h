// The file from which the daemon's own user takes the token for a loopback port.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "core/base/descriptor.h"

namespace gpugraph {

// Daemons on one port of different loopback addresses share it, and the last one removes it.
class LocalTokenFile {
 public:
  static absl::StatusOr<std::unique_ptr<LocalTokenFile>> Open(int port);

  LocalTokenFile(const LocalTokenFile&) = delete;
  LocalTokenFile& operator=(const LocalTokenFile&) = delete;
  ~LocalTokenFile();

  const std::string& token() const { return token_; }

 private:
  explicit LocalTokenFile(std::filesystem::path path) : path_(std::move(path)) {}

  absl::Status WriteNewToken();

  const std::filesystem::path path_;
  // Each has a shared lock, which says that it is in use. systemd's cleaner of /tmp heeds them.
  Descriptor directory_;
  Descriptor file_;
  std::string token_;
};

}  // namespace gpugraph
