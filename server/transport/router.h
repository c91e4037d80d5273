// Takes calls from gRPC's completion queue, and hands each to its method's handler.
//
// gRPC's callback API would do the same, but its hand-offs between threads double the time of a
// call. One callback service in the process, even the default health service, slows all others.
#pragma once

#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <thread>
#include <vector>

#include "server/access/roster.h"
#include "server/transport/admission.h"
#include "server/transport/call.h"
#include "server/transport/pool.h"
#include "server/transport/rpc.h"

namespace gpugraph {

// Handlers run on its threads, and must not block.
class Router {
 public:
  // Both must outlive it. A call reaches its handler only if its caller has the role for it.
  Router(const Roster& roster, Log& log);
  ~Router();

  // Serves the methods of `Generated` that `rpcs` name, each a GG_RPC. A method's handler is
  // `void Handlers::Name(Call*, Request*, Response*)`.
  template <typename Generated, typename Handlers, typename... Rpcs>
  void Add(Handlers& handlers, Rpcs... rpcs) {
    auto service = std::make_unique<typename RawService<Generated, Rpcs...>::Type>();
    const auto* described = google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(
        Generated::service_full_name());
    (AddRoute(*described->FindMethodByName(rpcs.name),
              AcceptorOf(*service, rpcs.requester(*service)), handlers, rpcs.handler(handlers)),
     ...);
    services_.push_back({described, std::move(service)});
  }
  // Fails if a method has no handler, or one for other messages.
  absl::Status Register(grpc::ServerBuilder& builder);
  // After the server has started.
  void Start();
  // After the server has shut down. It waits until every call has finished.
  void Stop();

  // One for each method.
  const MethodTallies& tallies() const { return tallies_; }

  // How many calls that need the write role have come, and how many of them have ended.
  struct Writes {
    uint64_t begun = 0;
    uint64_t ended = 0;
  };
  Writes writes() const;

 private:
  using Message = google::protobuf::Message;
  using Handler = std::function<void(Call*, Message*, Message*)>;
  // Asks gRPC for a method's next call.
  using Acceptor = std::function<void(Call&, grpc::ServerCompletionQueue*, void* tag)>;

  struct Route {
    Acceptor accept;
    const Message& request;
    const Message& response;
    Handler handler;
    MethodTally& tally;
    Role role;
    std::unique_ptr<MethodLog> log;
  };

  struct Service {
    const google::protobuf::ServiceDescriptor* described = nullptr;
    std::unique_ptr<grpc::Service> generated;
  };

  // For a method that takes one request, which comes with the call.
  template <typename Raw, typename Base, typename Stream>
  static Acceptor AcceptorOf(Raw& service,
                             void (Base::*request)(grpc::ServerContext*, grpc::ByteBuffer*, Stream*,
                                                   grpc::CompletionQueue*,
                                                   grpc::ServerCompletionQueue*, void*)) {
    return [&service, request](Call& call, grpc::ServerCompletionQueue* queue, void* tag) {
      (service.*request)(&call.context_, &call.received_,
                         &call.stream_.emplace<Stream>(&call.context_), queue, queue, tag);
    };
  }

  template <typename Raw, typename Base, typename Stream>
  static Acceptor AcceptorOf(Raw& service,
                             void (Base::*request)(grpc::ServerContext*, Stream*,
                                                   grpc::CompletionQueue*,
                                                   grpc::ServerCompletionQueue*, void*)) {
    return [&service, request](Call& call, grpc::ServerCompletionQueue* queue, void* tag) {
      (service.*request)(&call.context_, &call.stream_.emplace<Stream>(&call.context_), queue,
                         queue, tag);
    };
  }

  template <typename Handlers, typename Request, typename Response>
  void AddRoute(const google::protobuf::MethodDescriptor& method, Acceptor accept,
                Handlers& handlers, void (Handlers::*handler)(Call*, Request*, Response*)) {
    const auto handle = [&handlers, handler](Call* call, Message* request, Message* response) {
      (handlers.*handler)(call, static_cast<Request*>(request), static_cast<Response*>(response));
    };
    routes_.push_back({std::move(accept), Request::default_instance(), Response::default_instance(),
                       handle, tallies_.emplace_back(method), RoleNeededFor(method),
                       std::make_unique<MethodLog>(method, log_)});
  }

  // False once the queue has shut down.
  bool NextEvent(void*& tag, bool& ok);
  void Expect(const Route& route, const std::shared_ptr<void>& census);
  void Dispatch(const Route& route, const std::shared_ptr<Call>& call);

  const Roster& roster_;
  Log& log_;
  std::atomic<uint64_t> writes_begun_ = 0;
  // Only its own thread uses this.
  std::chrono::steady_clock::time_point awake_until_;
  MethodTallies tallies_;
  std::vector<Service> services_;
  std::deque<Route> routes_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  // A second would add a hand-off to most calls.
  std::thread thread_;
  std::promise<void> no_calls_;
  Pool parsers_{1};
  Pool readers_{1};
};

}  // namespace gpugraph
