#include "server/transport/router.h"

#include <grpcpp/impl/service_type.h>

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "core/base/arena.h"
#include "core/base/spin.h"

namespace gpugraph {
namespace {

// Parsing more would hold up other calls.
constexpr size_t kParsedInPlaceBytes = 256 << 10;

// A stream reuses its message, which would grow an arena without end.
std::shared_ptr<google::protobuf::Message> NewMessage(const google::protobuf::Message& like,
                                                      bool streamed) {
  return streamed ? std::shared_ptr<google::protobuf::Message>(like.New()) : MakeInArena(like);
}

}  // namespace

Router::Router(const Roster& roster, Log& log) : roster_(roster), log_(log) {}

Router::~Router() = default;

void Router::Stop() {
  no_calls_.get_future().wait();
  queue_->Shutdown();
  thread_.join();
}

Router::Writes Router::writes() const {
  Writes writes;
  for (const MethodTally& tally : tallies_) {
    if (RoleNeededFor(tally.method) != Role::kWrite) continue;
    for (const auto& calls : tally.calls_by_code) writes.ended += calls;
  }
  writes.begun = writes_begun_;
  return writes;
}

absl::Status Router::Register(grpc::ServerBuilder& builder) {
  for (const auto& [described, generated] : services_) {
    for (int i = 0; i < described->method_count(); ++i) {
      const google::protobuf::MethodDescriptor* method = described->method(i);
      if (std::ranges::none_of(routes_, [&](const Route& route) {
            return &route.tally.method == method &&
                   route.request.GetDescriptor() == method->input_type() &&
                   route.response.GetDescriptor() == method->output_type();
          })) {
        return absl::InternalError(absl::StrCat(method->full_name(), " has no handler."));
      }
    }
    builder.RegisterService(generated.get());
  }
  queue_ = builder.AddCompletionQueue();
  return absl::OkStatus();
}

void Router::Start() {
  const std::shared_ptr<void> census(this, [](Router* router) { router->no_calls_.set_value(); });
  for (const Route& route : routes_) Expect(route, census);
  thread_ = std::thread([this] {
    void* tag = nullptr;
    for (bool ok = false; NextEvent(tag, ok);) {
      (*std::unique_ptr<Call::Then>(static_cast<Call::Then*>(tag)))(ok);
    }
  });
}

// A client that launches mostly launches again at once, and should not have to wake this thread.
bool Router::NextEvent(void*& tag, bool& ok) {
  const auto left = awake_until_ - std::chrono::steady_clock::now();
  auto next = grpc::CompletionQueue::TIMEOUT;
  if (left.count() > 0 && SpareCores() > 0) {
    SpinUntil(left, [&] {
      next = queue_->AsyncNext(&tag, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC));
      return next != grpc::CompletionQueue::TIMEOUT;
    });
  }
  if (next == grpc::CompletionQueue::TIMEOUT) return queue_->Next(&tag, &ok);
  return next == grpc::CompletionQueue::GOT_EVENT;
}

void Router::Expect(const Route& route, const std::shared_ptr<void>& census) {
  const auto call = std::make_shared<Call>(route.tally, *route.log, census);
  auto* const done = new Call::Then([call](bool /*ok*/) { call->NoteDone(); });
  auto* const arrived = new Call::Then([this, &route, call, done](bool ok) {
    // The server has shut down, and gRPC does not return the tag of a call that never began.
    if (!ok) return delete done;
    Dispatch(route, call);
    Expect(route, call->census_);
  });
  call->request_ = NewMessage(route.request, route.tally.method.client_streaming());
  call->response_ = NewMessage(route.response, route.tally.method.server_streaming());
  call->context_.AsyncNotifyWhenDone(done);
  route.accept(*call, queue_.get(), arrived);
}

void Router::Dispatch(const Route& route, const std::shared_ptr<Call>& call) {
  call->self_ = call;
  call->arrival_ = std::chrono::steady_clock::now();
  if (route.role == Role::kWrite) {
    ++writes_begun_;
    call->on_message_ = [this] { awake_until_ = std::chrono::steady_clock::now() + kLongestSpin; };
    call->on_message_();
  }
  call->caller_ = Identify(roster_, call->context_);
  if (const absl::Status allowed = call->caller_->Require(route.role); !allowed.ok()) {
    return call->Finish(allowed);
  }
  const auto handle = [&route, call] {
    if (!route.tally.method.client_streaming() && !call->ParseRequest()) return;
    route.handler(call.get(), call->request_.get(), call->response_.get());
  };
  if (call->received_.Length() > kParsedInPlaceBytes) return parsers_.Post(handle);
  // While launches are coming, the next should not queue behind a reader.
  route.role == Role::kRead && call->arrival_ < awake_until_ ? readers_.Post(handle) : handle();
}

}  // namespace gpugraph
