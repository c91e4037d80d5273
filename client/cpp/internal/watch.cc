#include "client/cpp/watch.h"

#include <atomic>
#include <utility>

namespace gpugraph::client {

struct GraphWatch::Call {
  ~Call() {
    if (!end.ok()) return;
    context.TryCancel();
    Finish();
  }

  void Finish() {
    // gRPC gives the status only after the last message.
    for (v1::WatchGraphsResponse unread; reader->Read(&unread);) continue;
    end = FromGrpc(reader->Finish());
    if (end.ok() || (absl::IsCancelled(end) && !cancelled)) {
      end = absl::UnavailableError("gpugraphd ended the watch.");
    }
  }

  std::shared_ptr<const Connection> connection;
  grpc::ClientContext context;
  std::unique_ptr<grpc::ClientReader<v1::WatchGraphsResponse>> reader;
  std::atomic<bool> cancelled = false;
  absl::Status end;
};

GraphWatch::GraphWatch(std::shared_ptr<const Connection> connection,
                       const v1::WatchGraphsRequest& request)
    : call_(std::make_unique<Call>()) {
  call_->connection = std::move(connection);
  call_->reader = call_->connection->stub<DiagnosticStub>().WatchGraphs(&call_->context, request);
}

GraphWatch::GraphWatch(GraphWatch&&) noexcept = default;
GraphWatch& GraphWatch::operator=(GraphWatch&&) noexcept = default;
GraphWatch::~GraphWatch() = default;

absl::StatusOr<v1::WatchGraphsResponse> GraphWatch::Next() {
  GG_RETURN_IF_ERROR(call_->end);
  v1::WatchGraphsResponse update;
  for (v1::WatchGraphsResponse part; call_->reader->Read(&part);) {
    update.MergeFrom(part);
    update.clear_more();
    if (!part.more()) return update;
  }
  call_->Finish();
  return call_->end;
}

void GraphWatch::Cancel() {
  call_->cancelled = true;
  call_->context.TryCancel();
}

}  // namespace gpugraph::client
