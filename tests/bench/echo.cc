#include "tests/bench/echo.h"

#include <sys/prctl.h>

#include <csignal>

#include "client/cpp/eager_call.h"
#include "core/base/limits.h"
#include "tests/bench/bench.h"
#include "tests/bench/process.h"

namespace gpugraph::bench {
namespace {

using Request = v1::StreamLaunchesRequest;
using Response = v1::StreamLaunchesResponse;

class SyncEcho final : public v1::GraphService::Service {
  grpc::Status LaunchGraph(grpc::ServerContext* /*call*/, const v1::LaunchGraphRequest* /*request*/,
                           v1::LaunchGraphResponse* /*response*/) override {
    return grpc::Status::OK;
  }

  grpc::Status StreamLaunches(grpc::ServerContext* /*call*/,
                              grpc::ServerReaderWriter<Response, Request>* stream) override {
    for (Request request; stream->Read(&request);) stream->Write({});
    return grpc::Status::OK;
  }

  grpc::Status WriteBuffer(grpc::ServerContext* /*call*/,
                           grpc::ServerReader<v1::WriteBufferRequest>* stream,
                           v1::WriteBufferResponse* /*response*/) override {
    for (v1::WriteBufferRequest chunk; stream->Read(&chunk);) {
    }
    return grpc::Status::OK;
  }

  grpc::Status ReadBuffer(grpc::ServerContext* /*call*/, const v1::ReadBufferRequest* request,
                          grpc::ServerWriter<v1::ReadBufferResponse>* stream) override {
    v1::ReadBufferResponse chunk;
    chunk.mutable_data()->resize(kChunkBytes);
    for (uint64_t sent = 0; sent < request->size_bytes(); sent += kChunkBytes) stream->Write(chunk);
    return grpc::Status::OK;
  }
};

class CallbackEcho final : public v1::GraphService::CallbackService {
  class Stream final : public grpc::ServerBidiReactor<Request, Response> {
   public:
    Stream() { StartRead(&request_); }
    void OnReadDone(bool ok) override { ok ? StartWrite(&response_) : Finish(grpc::Status::OK); }
    void OnWriteDone(bool /*ok*/) override { StartRead(&request_); }
    void OnDone() override { delete this; }

   private:
    Request request_;
    Response response_;
  };

  grpc::ServerUnaryReactor* LaunchGraph(grpc::CallbackServerContext* call,
                                        const v1::LaunchGraphRequest* /*request*/,
                                        v1::LaunchGraphResponse* /*response*/) override {
    grpc::ServerUnaryReactor* reactor = call->DefaultReactor();
    reactor->Finish(grpc::Status::OK);
    return reactor;
  }

  grpc::ServerBidiReactor<Request, Response>* StreamLaunches(
      grpc::CallbackServerContext* /*call*/) override {
    return new Stream;
  }
};

// One thread on a completion queue, which stays awake after each event as the daemon's does.
class AwakeEcho {
 public:
  explicit AwakeEcho(grpc::ServerBuilder& builder) : queue_(builder.AddCompletionQueue()) {
    builder.RegisterService(&service_);
  }

  [[noreturn]] void Serve() {
    AcceptCall();
    service_.RequestStreamLaunches(&stream_context_, &stream_, queue_.get(), queue_.get(), &read_);
    while (true) {
      void* tag = nullptr;
      bool ok = false;
      const auto arrived = [&] {
        return queue_->AsyncNext(&tag, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC)) ==
               grpc::CompletionQueue::GOT_EVENT;
      };
      if (!SpinUntil(kLongestSpin, arrived)) queue_->Next(&tag, &ok);
      if (ok) (*static_cast<Step*>(tag))();
    }
  }

 private:
  using Step = std::function<void()>;

  struct Call {
    grpc::ServerContext context;
    v1::LaunchGraphRequest request;
    grpc::ServerAsyncResponseWriter<v1::LaunchGraphResponse> writer{&context};
    Step answer;
    Step end = [this] { delete this; };
  };

  void AcceptCall() {
    auto* call = new Call;
    call->answer = [this, call] {
      call->writer.Finish({}, grpc::Status::OK, &call->end);
      AcceptCall();
    };
    service_.RequestLaunchGraph(&call->context, &call->request, &call->writer, queue_.get(),
                                queue_.get(), &call->answer);
  }

  v1::GraphService::AsyncService service_;
  std::unique_ptr<grpc::ServerCompletionQueue> queue_;
  grpc::ServerContext stream_context_;
  grpc::ServerAsyncReaderWriter<Response, Request> stream_{&stream_context_};
  Request request_;
  Step read_ = [this] { stream_.Read(&request_, &write_); };
  Step write_ = [this] { stream_.Write({}, &read_); };
};

std::shared_ptr<grpc::Channel> EchoChannel(const std::string& address) {
  // It is dialled before its server listens.
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  return grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments);
}

}  // namespace

int ServeEcho(const std::string& handler, const std::string& address) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  SyncEcho sync;
  CallbackEcho callback;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  if (handler == "awake") {
    AwakeEcho awake(builder);
    const auto server = builder.BuildAndStart();
    awake.Serve();
  }
  builder.RegisterService(handler == "sync" ? static_cast<grpc::Service*>(&sync) : &callback);
  builder.BuildAndStart()->Wait();
  return 0;
}

Echo::Echo(const std::string& handler)
    : address_("unix:" + (folder_.path() / "echo").string()),
      connection_(address_, EchoChannel(address_), absl::InfiniteDuration()) {
  pid_ = Start({test::ProgramPath("gpugraph-bench"), kServeEcho, handler, connection_.address()});
  stream_call_.set_wait_for_ready(true);
  stream_ = connection_.stub<client::GraphStub>().StreamLaunches(&stream_call_);
  CallOnStream();
}

Echo::~Echo() {
  kill(pid_, SIGKILL);
  Wait(pid_);
}

void Echo::Call() {
  Must(connection_.Call(&client::GraphStub::LaunchGraph, v1::LaunchGraphRequest()).status());
}

void Echo::CallAndStayAwake() {
  Must(client::CallEagerly(connection_, &client::GraphStub::AsyncLaunchGraph,
                           v1::LaunchGraphRequest(), kLongestSpin)
           .status());
}

void Echo::CallOnStream() {
  Response response;
  if (!stream_->Write({}) || !stream_->Read(&response)) Must(absl::UnavailableError("No echo."));
}

void Echo::Send(absl::string_view bytes) {
  grpc::ClientContext call;
  v1::WriteBufferResponse response;
  const auto stream = connection_.stub<client::GraphStub>().WriteBuffer(&call, &response);
  v1::WriteBufferRequest chunk;
  for (size_t sent = 0; sent < bytes.size(); sent += kChunkBytes) {
    chunk.set_data(bytes.data() + sent, kChunkBytes);
    stream->Write(chunk);
  }
  stream->WritesDone();
  Must(client::FromGrpc(stream->Finish()));
}

void Echo::Receive(uint64_t size) {
  grpc::ClientContext call;
  v1::ReadBufferRequest request;
  request.set_size_bytes(size);
  const auto stream = connection_.stub<client::GraphStub>().ReadBuffer(&call, request);
  for (v1::ReadBufferResponse chunk; stream->Read(&chunk);) {
  }
  Must(client::FromGrpc(stream->Finish()));
}

}  // namespace gpugraph::bench
