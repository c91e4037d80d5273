#include "client/recorder/collector/uploader.h"

#include "core/base/resource_name.h"
#include "core/findings/report.h"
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
  Entry& entry = entries_[line.graph()];
  pending_[line.graph()] |= line.has_snapshot();
  entry.launch_count = line.launch_count();
  if (!line.has_snapshot()) return;
  entry.process_id = line.snapshot().observations().process_id();
  entry.launch_count = line.snapshot().observations().launch_count();
  v1::SavedSnapshot saved;
  saved.set_gpugraph_snapshot_version(kSavedSnapshotVersion);
  v1::Snapshot& snapshot = *saved.mutable_snapshot() = line.snapshot();
  snapshot.mutable_info()->set_name(absl::StrCat(prefix_, "-", line.graph()));
  snapshot.mutable_observations()->set_graph(line.graph());
  if (line.has_timeline()) *saved.mutable_timeline() = line.timeline();
  entry.saved = std::make_shared<std::string>(saved.SerializeAsString());
}

void Uploader::SetSurroundings(uint32_t process_id, v1::CheckReport report) {
  const absl::MutexLock lock(&mutex_);
  v1::CheckReport& held = surroundings_[process_id];
  if (held.SerializeAsString() == report.SerializeAsString()) return;
  held = std::move(report);
  for (const auto& [graph, entry] : entries_) {
    if (entry.process_id == process_id) pending_[graph] = true;
  }
}

absl::Status Uploader::Send(const std::string& graph, const Entry& entry,
                            const std::optional<v1::CheckReport>& surroundings) {
  if (!client_) {
    GG_ASSIGN_OR_RETURN(client_, connect_());
  }
  const client::Connection& connection = client_->connection();
  std::string& id = ids_[graph];
  if (surroundings) {
    v1::UploadSnapshotRequest request;
    request.mutable_saved()->ParseFromString(*entry.saved);
    v1::Observations& seen = *request.mutable_saved()->mutable_snapshot()->mutable_observations();
    seen.set_launch_count(entry.launch_count);
    MergeReport(*surroundings, *seen.mutable_report());
    request.set_graph_id(id);
    request.set_replace(!id.empty());
    GG_ASSIGN_OR_RETURN(const auto reply, connection.Call(&client::ArchiveStub::UploadSnapshot,
                                                          request, kCallTimeout));
    id = std::string(ShortName(reply.graph().name()));
    return absl::OkStatus();
  }
  if (id.empty()) return absl::OkStatus();
  auto request = client::Named<v1::SetLaunchCountRequest>("archive/" + id);
  request.set_launch_count(entry.launch_count);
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
    const auto next = pending_.extract(after == pending_.end() ? pending_.begin() : after);
    last = next.key();
    const Entry entry = entries_.at(last);
    std::optional<v1::CheckReport> surroundings;
    if (next.mapped()) surroundings = surroundings_[entry.process_id];
    mutex_.Unlock();
    const absl::Status sent = Send(last, entry, surroundings);
    if (!sent.ok() && !std::exchange(warned, true)) {
      warn_(absl::StrCat("Not every graph reaches the server. ", sent.message()));
    }
    mutex_.Lock();
    if (!absl::IsUnavailable(sent) && !absl::IsDeadlineExceeded(sent)) continue;
    if (closing_) return;
    pending_[last] |= next.mapped();
    mutex_.AwaitWithTimeout(absl::Condition(&closing_), kRetryPause);
  }
}

}  // namespace gpugraph::recorder
