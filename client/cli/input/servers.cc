#include "client/cli/input/servers.h"

#include <sys/resource.h>

namespace gpugraph::cli {
namespace {

// If the server has gone silent, the context's lease ends it instead.
constexpr absl::Duration kDeleteTimeout = absl::Seconds(5);
// A daemon that has just started must first wake the driver.
constexpr absl::Duration kFirstProbeTimeout = absl::Minutes(2);

absl::Status Interrupted() { return absl::CancelledError("Interrupted."); }

}  // namespace

bool Servers::many() const {
  return addresses_.size() > 1 || (!addresses_.empty() && client::AsDnsName(addresses_.front()));
}

absl::Status Servers::Require(absl::string_view what) const {
  if (!addresses_.empty()) return absl::OkStatus();
  return Invalid(what, " needs --server, since a private daemon stops with this command.");
}

absl::StatusOr<client::Fleet> Servers::AsFleet(absl::Duration patience) {
  if (addresses_.empty()) {
    GG_ASSIGN_OR_RETURN(const client::Client client, Connect());
    return client::Fleet::Of({client.address()},
                             {.timeout = deadline_.value_or(kFirstProbeTimeout)});
  }
  // Each host takes a socket, and the usual soft limit is 1,024.
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
  client::FleetOptions options{.credentials = credentials_};
  options.timeout = deadline_.value_or(patience);
  return client::Fleet::Of(addresses_, options);
}

void Servers::Choose(const std::string& address) {
  const absl::MutexLock lock(&mutex_);
  if (std::exchange(chosen_, address) != address) client_.reset();
}

void Servers::SetDnsNames(std::map<std::string, std::string> names) {
  const absl::MutexLock lock(&mutex_);
  dns_names_ = std::move(names);
}

absl::StatusOr<client::Client> Servers::Connect() {
  const absl::MutexLock lock(&mutex_);
  if (closed_) return Interrupted();
  if (client_) return *client_;
  if (addresses_.empty()) {
    GG_ASSIGN_OR_RETURN(daemon_, client::PrivateDaemon::Start({"--quiet"}));
    chosen_ = daemon_->address();
  } else if (!many()) {
    chosen_ = addresses_.front();
  } else if (chosen_.empty()) {
    return Invalid(
        "This command takes one server. Only devices, select, list, watch, check, replay and "
        "run --select take several.");
  }
  GG_ASSIGN_OR_RETURN(client_, Dial(chosen_, dns_names_[chosen_]));
  return *client_;
}

absl::StatusOr<client::Client> Servers::Dial(const std::string& address,
                                             const std::string& dns_name) const {
  client::ConnectOptions options{.credentials = credentials_};
  if (credentials_.UsesTls() && credentials_.tls_server_name.empty()) {
    options.credentials.tls_server_name = dns_name;
  }
  options.connect_timeout = deadline_.value_or(options.connect_timeout);
  return client::Client::Connect(address, options);
}

absl::StatusOr<client::Context*> Servers::CreateContext(const std::string& device,
                                                        bool measure_accesses) {
  GG_ASSIGN_OR_RETURN(const client::Client client, Connect());
  const absl::MutexLock lock(&mutex_);
  if (closed_) return Interrupted();
  absl::StatusOr<client::Context> context =
      client.CreateContext({.device = device, .measure_accesses = measure_accesses});
  // A device that the host lacks is bad news, not bad usage.
  if (absl::IsNotFound(context.status())) {
    return absl::FailedPreconditionError(context.status().message());
  }
  GG_RETURN_IF_ERROR(context.status());
  context->Release();  // Close deletes it, and may do so while the command still uses the handle
  return &contexts_.emplace_back(client, *std::move(context)).second;
}

void Servers::KeepContext() {
  const absl::MutexLock lock(&mutex_);
  keep_ = true;
}

bool Servers::Close() {
  const absl::MutexLock lock(&mutex_);
  if (std::exchange(closed_, true)) return false;
  if (daemon_) {
    daemon_->Stop().IgnoreError();
  } else if (!keep_) {
    for (const auto& [client, context] : contexts_) {
      const auto request = client::Named<v1::DeleteContextRequest>(context.name(), context.uid());
      client.connection()
          .Call(&client::GraphStub::DeleteContext, request, kDeleteTimeout)
          .IgnoreError();
    }
  }
  return true;
}

}  // namespace gpugraph::cli
