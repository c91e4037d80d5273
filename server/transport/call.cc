#include "server/transport/call.h"

#include <grpcpp/impl/codegen/proto_utils.h>

#include "core/base/error.h"
#include "core/base/wire_status.h"

namespace gpugraph {
namespace {

using Codec = grpc::SerializationTraits<google::protobuf::Message>;

grpc::Status ToGrpc(const absl::Status& status) {
  const WireStatus wire = ToWire(status);
  return {static_cast<grpc::StatusCode>(wire.code), wire.message, wire.details};
}

}  // namespace

void Call::OnCancel(absl::AnyInvocable<void()> cancelled) {
  absl::ReleasableMutexLock lock(&mutex_);
  if (!cancelled_) {
    on_cancel_ = std::move(cancelled);
    return;
  }
  lock.Release();
  cancelled();
}

void Call::NoteDone() {
  absl::ReleasableMutexLock lock(&mutex_);
  cancelled_ = context_.IsCancelled();
  absl::AnyInvocable<void()> cancelled = std::exchange(on_cancel_, nullptr);
  lock.Release();
  if (cancelled_ && cancelled != nullptr) cancelled();
}

void Call::Read(Then then) {
  auto* const tag = new Then([this, then = std::move(then)](bool ok) mutable {
    if (on_message_) on_message_();
    if (caller_->revoked) return Finish(caller_->Require(Role::kRead));
    if (!ok || ParseRequest()) then(ok);
  });
  if (auto* upload = std::get_if<Upload>(&stream_)) return upload->Read(&received_, tag);
  std::get<TwoWay>(stream_).Read(&received_, tag);
}

void Call::WriteBytes(const grpc::ByteBuffer& bytes, Then then) {
  // Each reply of a two-way stream stands for a call of its own.
  if (method_.client_streaming()) log_.Record(context_, *caller_, subject_, absl::StatusCode::kOk);
  const bool revoked = caller_->revoked;
  if (revoked) context_.TryCancel();
  const grpc::Slice nothing;
  const grpc::ByteBuffer sent = revoked ? grpc::ByteBuffer(&nothing, 1) : bytes;
  auto* const tag = new Then(std::move(then));
  if (auto* download = std::get_if<Download>(&stream_)) return download->Write(sent, tag);
  std::get<TwoWay>(stream_).Write(sent, tag);
}

void Call::LogEnd(const absl::Status& status, const Message& request,
                  const Message& response) const {
  if (status.ok() && method_.server_streaming()) return;
  absl::string_view resource = status.ok() ? log_.Result(response) : "";
  if (resource.empty()) resource = subject_.empty() ? log_.Subject(request) : subject_;
  log_.Record(context_, *caller_, resource, status.code());
}

void Call::Finish(const absl::Status& status) {
  tally_.Add(cancelled_ ? absl::StatusCode::kCancelled : status.code(),
             std::chrono::steady_clock::now() - arrival_);
  const bool responds = status.ok() && !method_.server_streaming();
  const grpc::ByteBuffer bytes = responds ? ResponseBytes() : grpc::ByteBuffer();
  // Large messages are freed here, and not on a thread that other calls wait for.
  const auto messages = std::pair(std::move(request_), std::move(response_));
  const std::shared_ptr<Call> self = std::move(self_);
  auto* const release = new Then([self](bool /*ok*/) {});
  // A launch's reply does not wait for the log. Other changes go in first, and so keep their order.
  if (!log_.frequent()) LogEnd(status, *messages.first, *messages.second);
  std::visit(
      [&](auto& stream) {
        if constexpr (requires { stream.FinishWithError(grpc::Status(), release); }) {
          responds ? stream.Finish(bytes, grpc::Status::OK, release)
                   : stream.FinishWithError(ToGrpc(status), release);
        } else if constexpr (requires { stream.Finish(grpc::Status(), release); }) {
          stream.Finish(ToGrpc(status), release);
        }
      },
      stream_);
  if (log_.frequent()) LogEnd(status, *messages.first, *messages.second);
}

bool Call::ParseRequest() {
  if (Codec::Deserialize(&received_, request_.get()).ok()) return true;
  Finish(Invalid("The request is not a valid ", std::string(method_.input_type()->name()),
                 ". Its strings must be UTF-8, and its messages nest at most 100 deep."));
  return false;
}

grpc::ByteBuffer Call::ResponseBytes() const {
  grpc::ByteBuffer bytes;
  bool owned = false;
  Codec::Serialize(*response_, &bytes, &owned);
  return bytes;
}

}  // namespace gpugraph
