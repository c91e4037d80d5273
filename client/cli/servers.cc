#include "client/cli/servers.h"

namespace gpugraph::cli {
namespace {

// If the server has gone silent, the context's lease ends it instead.
constexpr absl::Duration kDeleteTimeout = absl::Seconds(5);

absl::Status Interrupted() { return absl::CancelledError("Interrupted."); }

}  // namespace

absl::StatusOr<client::Client> Servers::Connect() {
  if (addresses_.size() > 1) {
    return Invalid("This command takes one --server. Only devices, select and list take several.");
  }
  const absl::MutexLock lock(&mutex_);
  if (closed_) return Interrupted();
  if (client_) return *client_;
  if (addresses_.empty()) {
    GG_ASSIGN_OR_RETURN(daemon_, client::PrivateDaemon::Start({"--quiet"}));
  }
  GG_ASSIGN_OR_RETURN(client_,
                      client::Client::Connect(daemon_ ? daemon_->address() : addresses_.front()));
  return *client_;
}

absl::StatusOr<client::Context*> Servers::CreateContext(const std::string& device) {
  GG_ASSIGN_OR_RETURN(const client::Client client, Connect());
  const absl::MutexLock lock(&mutex_);
  if (closed_) return Interrupted();
  absl::StatusOr<client::Context> context = client.CreateContext({.device = device});
  // A device that the host lacks is bad news, not bad usage.
  if (absl::IsNotFound(context.status())) {
    return absl::FailedPreconditionError(context.status().message());
  }
  GG_ASSIGN_OR_RETURN(context_, std::move(context));
  context_->Release();  // Close deletes it, and may do so while the command still uses the handle
  return &*context_;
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
  } else if (context_ && !keep_) {
    const auto request = client::Named<v1::DeleteContextRequest>(context_->name());
    client_->connection()
        .Call(&client::GraphStub::DeleteContext, request, kDeleteTimeout)
        .IgnoreError();
  }
  return true;
}

}  // namespace gpugraph::cli
