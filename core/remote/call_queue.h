// Unary calls to many daemons, all in flight at once on one thread.
#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "absl/time/time.h"
#include "core/remote/connection.h"

namespace gpugraph::client {

template <typename Stub, typename Request, typename Response>
using AsyncMethod = std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> (Stub::*)(
    grpc::ClientContext*, const Request&, grpc::CompletionQueue*);

class CallQueue {
 public:
  // Every call ends by `deadline`.
  explicit CallQueue(absl::Time deadline) : deadline_(deadline) {}

  // `done` takes a StatusOr<Response>. It runs inside Finish, and may start further calls.
  template <typename Stub, typename Request, typename Response, typename Done>
  void Start(const Connection& connection, AsyncMethod<Stub, Request, Response> method,
             const Request& request, Done done) {
    struct Call {
      grpc::ClientContext context;
      std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader;
      Response response;
      grpc::Status status;
    };
    const auto call = std::make_shared<Call>();
    call->context.set_deadline(absl::ToChronoTime(deadline_));
    call->reader = (connection.stub<Stub>().*method)(&call->context, request, &queue_);
    auto ending = std::make_unique<Ending>([call, done = std::move(done)] {
      done(call->status.ok() ? absl::StatusOr<Response>(std::move(call->response))
                             : absl::StatusOr<Response>(FromGrpc(call->status)));
    });
    call->reader->Finish(&call->response, &call->status, ending.release());
    ++in_flight_;
  }

  // Waits for all calls. It must be called once, last.
  void Finish() {
    void* tag = nullptr;
    bool ok = false;
    for (; in_flight_ > 0 && queue_.Next(&tag, &ok); --in_flight_) {
      const std::unique_ptr<Ending> ending(static_cast<Ending*>(tag));
      (*ending)();
    }
    queue_.Shutdown();
    queue_.Next(&tag, &ok);
  }

 private:
  using Ending = std::function<void()>;

  absl::Time deadline_;
  grpc::CompletionQueue queue_;
  size_t in_flight_ = 0;
};

}  // namespace gpugraph::client
