#include "server/rpc/snapshot_reader.h"

#include <atomic>

#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

// An entry of the archive never changes, so there is nothing to wait for.
absl::Status TakeAsItIs(const RefField& named, const absl::StatusOr<Registry::FoundGraph>& found,
                        std::shared_ptr<GraphRecord>& graph) {
  if (!found.ok()) return InField(absl::StrCat(named.field, ".graph"), found.status());
  graph = found->graph;
  // While an entry waited to be loaded, a live graph may have taken its short name.
  if (!IsReadable(*graph)) return absl::AbortedError("The name has changed hands. Read again.");
  const uint64_t revision = graph->Latest().info.revision();
  if (revision >= named.ref->min_revision()) return absl::OkStatus();
  return InField(absl::StrCat(named.field, ".min_revision"),
                 absl::FailedPreconditionError(absl::StrCat(
                     Quote(named.ref->graph()), " is archived at revision ", revision, ".")));
}

class SnapshotReader final : public Unary {
 public:
  SnapshotReader(Pool* pool, SnapshotReads::Read read) : pool_(pool), read_(std::move(read)) {}

  // gRPC calls no reaction until the handler has returned, so OnCancel sees every wait.
  void Start(Registry& registry, Pool& archive_pool, std::initializer_list<RefField> refs) {
    graphs_.resize(refs.size());
    for (size_t index = 0; const RefField& named : refs) {
      ++pending_;
      std::shared_ptr<GraphRecord>& graph = graphs_[index++];
      const auto found = registry.FindLoadedGraph(named.ref->graph());
      if (found.ok() && found->context != nullptr) {
        graph = found->graph;
        const uint64_t ticket = graph->WhenAt(
            named.ref->min_revision(), [this](const absl::Status& status) { Arrive(status); });
        waits_.emplace_back(graph.get(), ticket);
        if (ticket != 0) found->context->Wake();
      } else if (found.ok() && found->graph == nullptr) {
        archive_pool.Post([this, named, &registry, &graph] {
          if (cancelled_) return Arrive(absl::CancelledError());
          Arrive(TakeAsItIs(named, registry.FindGraph(named.ref->graph()), graph));
        });
      } else {
        Arrive(TakeAsItIs(named, found, graph));
      }
    }
    Arrive(absl::OkStatus());
  }

  void OnCancel() override {
    cancelled_ = true;
    for (const auto& [graph, ticket] : waits_) graph->StopWaiting(ticket);
  }

  void OnDone() override { delete this; }

 private:
  void Arrive(const absl::Status& status) {
    if (!status.ok() && !failed_.exchange(true)) failure_ = status;
    if (--pending_ != 0) return;
    if (pool_ == nullptr || failed_) return Answer();
    pool_->Post([this] { Answer(); });
  }

  void Answer() {
    if (cancelled_) return Finish(grpc::Status::CANCELLED);
    Finish(ToGrpc(failed_ ? failure_ : read_(graphs_)));
  }

  Pool* const pool_;
  SnapshotReads::Read read_;
  GraphRecords graphs_;
  absl::InlinedVector<std::pair<GraphRecord*, uint64_t>, 2> waits_;
  // The waits, and one for Start.
  std::atomic<int> pending_ = 1;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> failed_ = false;
  absl::Status failure_;
};

}  // namespace

Unary* SnapshotReads::Start(Pool* pool, std::initializer_list<RefField> refs, Read read) {
  auto* reader = new SnapshotReader(pool, std::move(read));
  reader->Start(registry_, archive_pool_, refs);
  return reader;
}

}  // namespace gpugraph
