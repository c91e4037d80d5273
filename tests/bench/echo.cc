#include "tests/bench/echo.h"

#include <sys/prctl.h>

#include <csignal>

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

}  // namespace

int ServeEcho(const std::string& handler, const std::string& address) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  SyncEcho sync;
  CallbackEcho callback;
  grpc::ServerBuilder builder;
  builder.AddListeningPort(address, grpc::InsecureServerCredentials());
  builder.RegisterService(handler == "sync" ? static_cast<grpc::Service*>(&sync) : &callback);
  builder.BuildAndStart()->Wait();
  return 0;
}

Echo::Echo(const std::string& handler)
    : connection_("unix:" + (folder_.path() / "echo").string(), absl::InfiniteDuration()) {
  pid_ = Spawn({test::ProgramPath("gpugraph-bench"), kServeEcho, handler, connection_.address()});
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

void Echo::CallOnStream() {
  Response response;
  if (!stream_->Write({}) || !stream_->Read(&response)) Must(absl::UnavailableError("No echo."));
}

}  // namespace gpugraph::bench
