// The daemons that a command talks to, and what it must not leave behind on them.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/base/thread_annotations.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "client/cpp/client.h"
#include "client/cpp/private_daemon.h"
#include "core/remote/fleet.h"

namespace gpugraph::cli {

class Servers {
 public:
  Servers(std::vector<std::string> addresses, std::optional<absl::Duration> deadline,
          client::Credentials credentials)
      : addresses_(std::move(addresses)),
        deadline_(deadline),
        credentials_(std::move(credentials)) {}

  // Those of --server and --hosts.
  const std::vector<std::string>& addresses() const { return addresses_; }
  // Whether they may stand for more than one daemon.
  bool many() const;
  // Fails if there is none. `what` is the command or flag for which a private daemon will not do.
  absl::Status Require(absl::string_view what) const;

  // All of them, or else a private daemon. `patience` is the default of --deadline.
  absl::StatusOr<client::Fleet> AsFleet(absl::Duration patience = client::FleetOptions().timeout);
  // Makes Connect take this one of a fleet's daemons.
  void Choose(const std::string& address);
  // The names under which a query found them, for TLS to check.
  void SetDnsNames(std::map<std::string, std::string> names);

  // The one that --server names, or else a private daemon, which the first call starts.
  absl::StatusOr<client::Client> Connect();
  // A new connection to the one that --server names. Any thread may ask.
  absl::StatusOr<client::Client> ConnectAfresh() const { return Dial(addresses_.front(), ""); }
  // A context on that server, which lasts until Close. An empty `device` is "auto".
  absl::StatusOr<client::Context*> CreateContext(const std::string& device,
                                                 bool measure_accesses = false);
  // Leaves its contexts on the server.
  void KeepContext();

  // Deletes the contexts, even during a launch, and stops the private daemon. Any thread may call
  // it. Returns whether this call was the first.
  bool Close();

 private:
  absl::StatusOr<client::Client> Dial(const std::string& address,
                                      const std::string& dns_name) const;

  const std::vector<std::string> addresses_;
  const std::optional<absl::Duration> deadline_;
  const client::Credentials credentials_;
  // Held while something is being made, so that Close cannot miss it.
  absl::Mutex mutex_;
  std::unique_ptr<client::PrivateDaemon> daemon_ ABSL_GUARDED_BY(mutex_);
  std::optional<client::Client> client_ ABSL_GUARDED_BY(mutex_);
  std::list<std::pair<client::Client, client::Context>> contexts_ ABSL_GUARDED_BY(mutex_);
  std::map<std::string, std::string> dns_names_ ABSL_GUARDED_BY(mutex_);
  std::string chosen_ ABSL_GUARDED_BY(mutex_);
  bool keep_ ABSL_GUARDED_BY(mutex_) = false;
  bool closed_ ABSL_GUARDED_BY(mutex_) = false;
};

}  // namespace gpugraph::cli
