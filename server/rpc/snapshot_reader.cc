#include "server/rpc/snapshot_reader.h"

#include <atomic>

#include "core/base/error.h"

namespace gpugraph {
namespace {

class SnapshotReader final : public Unary {
 public:
  SnapshotReader(Pool* pool, absl::AnyInvocable<absl::Status(const GraphRecords&)> read)
      : pool_(pool), read_(std::move(read)) {}

  // gRPC calls no reaction until the handler has returned, so OnCancel sees every ticket.
  void Start(Registry& registry, std::initializer_list<RefField> refs) {
    for (const RefField& named : refs) {
      ++pending_;
      const auto found = registry.FindGraph(named.ref->graph());
      if (!found.ok()) {
        Arrive(InField(absl::StrCat(named.field, ".graph"), found.status()));
        continue;
      }
      graphs_.push_back(found->graph);
      tickets_.push_back(found->graph->WhenAt(
          named.ref->min_revision(), [this](const absl::Status& status) { Arrive(status); }));
      if (tickets_.back() != 0) found->context->Wake();
    }
    Arrive(absl::OkStatus());
  }

  void OnCancel() override {
    cancelled_ = true;
    for (size_t i = 0; i < graphs_.size(); ++i) graphs_[i]->StopWaiting(tickets_[i]);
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
  absl::AnyInvocable<absl::Status(const GraphRecords&)> read_;
  GraphRecords graphs_;
  absl::InlinedVector<uint64_t, 2> tickets_;
  // The waits, and one for Start.
  std::atomic<int> pending_ = 1;
  std::atomic<bool> cancelled_ = false;
  std::atomic<bool> failed_ = false;
  absl::Status failure_;
};

}  // namespace

Unary* ReadSnapshots(Registry& registry, Pool* pool, std::initializer_list<RefField> refs,
                     absl::AnyInvocable<absl::Status(const GraphRecords&)> read) {
  auto* reader = new SnapshotReader(pool, std::move(read));
  reader->Start(registry, refs);
  return reader;
}

}  // namespace gpugraph
