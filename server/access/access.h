// Who may call the daemon and over what, kept up with the files that say so.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/synchronization/notification.h"
#include "server/access/roster.h"
#include "server/access/server_tls.h"
#include "server/access/watched_files.h"
#include "server/log/log.h"

namespace gpugraph {

// The flags of docs/security.md.
struct AccessOptions {
  TlsFiles tls;
  std::string identities;
  bool insecure = false;
  std::vector<std::string> allowed_hosts;
};

// Thread-safe.
class Access {
 public:
  // `log` must outlive it.
  static absl::StatusOr<std::unique_ptr<Access>> Open(AccessOptions options, Log& log);
  ~Access() { closing_.Notify(); }

  Roster& roster() { return roster_; }
  const Roster& roster() const { return roster_; }
  // Null without TLS.
  const ServerTls* tls() const { return tls_ ? &*tls_ : nullptr; }

  bool MayListenBeyondLoopback() const;
  // Whether the operator has said that this host name is the daemon's.
  bool IsOwnName(absl::string_view host) const;

 private:
  explicit Access(AccessOptions options);

  void WarnOfWeakness(Log& log) const;

  const AccessOptions options_;
  Roster roster_;
  std::optional<ServerTls> tls_;
  std::vector<WatchedFiles> watched_;
  absl::Notification closing_;
  std::jthread watcher_;
};

}  // namespace gpugraph
