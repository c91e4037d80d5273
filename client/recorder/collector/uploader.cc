#include "client/recorder/collector/uploader.h"

#include "core/base/resource_name.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"

namespace gpugraph::recorder {
namespace {

constexpr absl::Duration kCallTimeout = absl::Seconds(10);
constexpr absl::Duration kRetryPause = absl::Seconds(5);

}  // namespace

Uploader::Uploader(Connect connect, std::string prefix, Warn warn)
    : connect_(std::move(connect)), prefix_(std::move(prefix)), warn_(std::move(warn)) {
  thread_ = std::thread([this] { Run(); });
}

Uploader::~Uploader() {
  {
    const absl::MutexLock lock(&mutex_);
    closing_ = true;
  }
  thread_.join();
}

void Uploader::Add(const v1::RecordingLine& line) {
  if (line.graph().empty()) return;
  const absl::MutexLock lock(&mutex_);
  Pending& pending = pending_[line.graph()];
  pending.launch_count = line.launch_count();
  if (!line.has_snapshot()) return;
  pending.launch_count = line.snapshot().observations().launch_count();
  v1::SavedSnapshot& saved = pending.saved.emplace();
  saved.set_gpugraph_snapshot_version(kSavedSnapshotVersion);
  *saved.mutable_snapshot() = line.snapshot();
  saved.mutable_snapshot()->mutable_info()->set_name(absl::StrCat(prefix_, "-", line.graph()));
  if (line.has_timeline()) *saved.mutable_timeline() = line.timeline();
}

absl::Status Uploader::Send(const std::string& graph, const Pending& pending) {
  if (!client_) {
    GG_ASSIGN_OR_RETURN(client_, connect_());
  }
  const client::Connection& connection = client_->connection();
  std::string& id = ids_[graph];
  if (pending.saved) {
    v1::UploadSnapshotRequest request;
    *request.mutable_saved() = *pending.saved;
    request.mutable_saved()->mutable_snapshot()->mutable_observations()->set_launch_count(
        pending.launch_count);
    request.set_graph_id(id);
    request.set_replace(!id.empty());
    GG_ASSIGN_OR_RETURN(const auto reply, connection.Call(&client::ArchiveStub::UploadSnapshot,
                                                          request, kCallTimeout));
    id = std::string(ShortName(reply.graph().name()));
    return absl::OkStatus();
  }
  if (id.empty()) return absl::OkStatus();
  auto request = client::Named<v1::SetLaunchCountRequest>("archive/" + id);
  request.set_launch_count(pending.launch_count);
  return connection.Call(&client::ArchiveStub::SetLaunchCount, request, kCallTimeout).status();
}

void Uploader::Run() {
  const auto has_work = [this] {
    mutex_.AssertHeld();
    return closing_ || !pending_.empty();
  };
  bool warned = false;
  std::string last;
  const absl::MutexLock lock(&mutex_);
  while (mutex_.Await(absl::Condition(&has_work)), !pending_.empty()) {
    // In turn, so that a busy graph does not starve the others.
    const auto after = pending_.upper_bound(last);
    auto next = pending_.extract(after == pending_.end() ? pending_.begin() : after);
    last = next.key();
    mutex_.Unlock();
    const absl::Status sent = Send(next.key(), next.mapped());
    if (!sent.ok() && !std::exchange(warned, true)) {
      warn_(absl::StrCat("Not every graph reaches the server. ", sent.message()));
    }
    mutex_.Lock();
    if (!absl::IsUnavailable(sent) && !absl::IsDeadlineExceeded(sent)) continue;
    if (closing_) return;
    const auto kept = pending_.insert(std::move(next));
    if (!kept.inserted && !kept.position->second.saved) {
      kept.position->second.saved = std::move(kept.node.mapped().saved);
    }
    mutex_.AwaitWithTimeout(absl::Condition(&closing_), kRetryPause);
  }
}

}  // namespace gpugraph::recorder
