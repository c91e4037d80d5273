// gRPC's standard health service. See Router for why it is not gRPC's own.
#pragma once

#include "absl/container/flat_hash_map.h"
#include "core/base/text.h"
#include "health.pb.h"
#include "server/transport/router.h"

namespace gpugraph {

class HealthService {
 public:
  void AddTo(Router& router) { router.Add(*this, &HealthService::Check, &HealthService::Watch); }

  // For good. Open watches are told, and end.
  void StopServing() {
    absl::ReleasableMutexLock lock(&mutex_);
    serving_ = false;
    const auto watches = std::exchange(watches_, {});
    lock.Release();
    for (const auto& [call, response] : watches) SayFarewell(call, response);
  }

 private:
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

  // The empty name stands for the whole daemon.
  static bool Serves(const std::string& service) {
    const auto* known = google::protobuf::DescriptorPool::generated_pool();
    return service.empty() || known->FindServiceByName(service) != nullptr;
  }

  void Check(Call* call, const Request* request, Response* response) {
    response->set_status(serving_ ? Response::SERVING : Response::NOT_SERVING);
    call->Finish(Serves(request->service())
                     ? absl::OkStatus()
                     : absl::NotFoundError("There is no service " + Quote(request->service())));
  }

  void Watch(Call* call, const Request* request, Response* response) {
    if (!serving_) return SayFarewell(call, response);
    response->set_status(Serves(request->service()) ? Response::SERVING
                                                    : Response::SERVICE_UNKNOWN);
    call->Write([=, this](bool /*ok*/) { Hold(call, response); });
  }

  void Hold(Call* call, Response* response) {
    const std::shared_ptr<Call> alive = call->shared_from_this();
    absl::ReleasableMutexLock lock(&mutex_);
    if (!serving_) return SayFarewell(call, response);
    watches_[call] = response;
    lock.Release();
    call->OnCancel([this, call] {
      const absl::MutexLock held(&mutex_);
      if (watches_.erase(call) != 0) call->Finish(absl::CancelledError());
    });
  }

  static void SayFarewell(Call* call, Response* response) {
    response->set_status(Response::NOT_SERVING);
    call->Write(
        [call](bool /*ok*/) { call->Finish(absl::UnavailableError("The daemon is stopping.")); });
  }

  std::atomic<bool> serving_ = true;
  absl::Mutex mutex_;
  absl::flat_hash_map<Call*, Response*> watches_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace gpugraph
