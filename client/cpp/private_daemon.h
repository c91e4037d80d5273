// A gpugraphd of the program's own, for when no server is named.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/base/descriptor.h"

namespace gpugraph::client {

// It listens on a socket in a directory that only this user can enter, and exits by itself if this
// process dies.
class PrivateDaemon {
 public:
  // Starts the gpugraphd beside the running program, with `flags` added, and waits until it serves.
  // It shares this process's environment and stderr; "--quiet" silences it.
  static absl::StatusOr<std::unique_ptr<PrivateDaemon>> Start(
      const std::vector<std::string>& flags = {});
  static absl::StatusOr<std::unique_ptr<PrivateDaemon>> Start(
      const std::filesystem::path& program, const std::vector<std::string>& flags);

  PrivateDaemon(const PrivateDaemon&) = delete;
  PrivateDaemon& operator=(const PrivateDaemon&) = delete;
  ~PrivateDaemon() { Stop().IgnoreError(); }

  // The private socket.
  const std::string& address() const { return addresses_.front(); }
  // The private socket, then each "--listen" of the flags, with the real port for a port 0.
  const std::vector<std::string>& addresses() const { return addresses_; }
  // "http://HOST:PORT/" if the flags have "--http", and else empty.
  const std::string& dashboard() const { return dashboard_; }
  // 0 once it has been stopped.
  pid_t pid() const { return pid_; }

  // Removes the private socket and its directory, so that nothing is left however this process
  // ends. Connections that are open go on working.
  void RemoveSocket();
  // Blocks until the daemon exits by itself.
  void Wait() const;
  // Stops it without draining, and removes the directory. Fails unless it exits with status 0.
  absl::Status Stop();

 private:
  PrivateDaemon() = default;

  absl::Status Spawn(std::vector<std::string> arguments);
  absl::Status AwaitListeners(size_t count, bool http);

  std::filesystem::path directory_;
  std::vector<std::string> addresses_;
  std::string dashboard_;
  pid_t pid_ = 0;
  Descriptor stdin_;
  Descriptor stdout_;
};

}  // namespace gpugraph::client
