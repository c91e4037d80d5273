// One RPC of any kind, as its handler sees it. No operation blocks, and any thread may start one.
#pragma once

#include <google/protobuf/descriptor.h>
#include <google/protobuf/message.h>
#include <grpcpp/grpcpp.h>
#include <grpcpp/support/async_stream.h>
#include <grpcpp/support/async_unary_call.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <variant>

#include "absl/functional/any_invocable.h"
#include "absl/status/status.h"
#include "absl/synchronization/mutex.h"
#include "server/transport/method_log.h"
#include "server/transport/method_tally.h"

namespace gpugraph {

// It lasts, with its request and response, until Finish. A stream has one Read or Write at a time.
class Call : public std::enable_shared_from_this<Call> {
 public:
  // Told whether the operation succeeded. On the completion queue, a tag is a heap-allocated one.
  using Then = absl::AnyInvocable<void(bool ok)>;

  // `census` is released after all else, so that its owner can tell when no call is left.
  Call(MethodTally& tally, const MethodLog& log, std::shared_ptr<void> census)
      : census_(std::move(census)), method_(tally.method), tally_(tally), log_(log) {}

  // It has the role that the method needs.
  const Identity& caller() const { return *caller_; }

  // The resource to log, where it is not the `name` or `parent` of the last request.
  void SetSubject(const std::string& name) { subject_ = name; }

  bool IsCancelled() const { return cancelled_; }
  // Runs if the client leaves or has left, perhaps during or after Finish.
  void OnCancel(absl::AnyInvocable<void()> cancelled);

  // Fills the request with the client's next message. One that cannot be parsed ends the call.
  void Read(Then then);
  // Sends the response as the next message.
  void Write(Then then) { WriteBytes(ResponseBytes(), std::move(then)); }
  // Sends a message that is in its wire form already.
  void WriteBytes(const grpc::ByteBuffer& bytes, Then then);
  // Exactly once. Unless the responses stream, success sends the response.
  void Finish(const absl::Status& status);

 private:
  friend class Router;
  using Message = google::protobuf::Message;
  using Unary = grpc::ServerAsyncResponseWriter<grpc::ByteBuffer>;
  using Upload = grpc::ServerAsyncReader<grpc::ByteBuffer, grpc::ByteBuffer>;
  using Download = grpc::ServerAsyncWriter<grpc::ByteBuffer>;
  using TwoWay = grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer>;

  void NoteDone();
  void LogEnd(const absl::Status& status, const Message& request, const Message& response) const;
  // False if it has ended the call.
  bool ParseRequest();
  grpc::ByteBuffer ResponseBytes() const;

  const std::shared_ptr<void> census_;
  const google::protobuf::MethodDescriptor& method_;
  MethodTally& tally_;
  const MethodLog& log_;
  Caller caller_;
  std::string subject_;
  std::chrono::steady_clock::time_point arrival_;
  // Told on the queue's thread of each message that a stream brings.
  absl::AnyInvocable<void()> on_message_;
  grpc::ServerContext context_;
  std::variant<std::monostate, Unary, Upload, Download, TwoWay> stream_;
  grpc::ByteBuffer received_;
  std::shared_ptr<google::protobuf::Message> request_;
  std::shared_ptr<google::protobuf::Message> response_;
  // From its arrival until Finish.
  std::shared_ptr<Call> self_;

  std::atomic<bool> cancelled_ = false;
  absl::Mutex mutex_;
  absl::AnyInvocable<void()> on_cancel_ ABSL_GUARDED_BY(mutex_);
};

// What ends the call, once its status is known.
inline auto Finisher(Call* call) {
  return [call](const absl::Status& status) { call->Finish(status); };
}

}  // namespace gpugraph
