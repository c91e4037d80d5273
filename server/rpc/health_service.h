// gRPC's standard health service. See Router for why it is not gRPC's own.
#pragma once

#include "core/base/text.h"
#include "health.pb.h"
#include "server/transport/router.h"

namespace gpugraph {

// A daemon that stops closes its listeners and cancels its watches, so one that answers is serving.
class HealthService {
 public:
  void AddTo(Router& router) { router.Add(*this, &HealthService::Check, &HealthService::Watch); }

 private:
  using Request = grpc::health::v1::HealthCheckRequest;
  using Response = grpc::health::v1::HealthCheckResponse;

  // The empty name stands for the whole daemon.
  static bool Serves(const std::string& service) {
    const auto* known = google::protobuf::DescriptorPool::generated_pool();
    return service.empty() || known->FindServiceByName(service) != nullptr;
  }

  void Check(Call* call, const Request* request, Response* response) {
    response->set_status(Response::SERVING);
    call->Finish(Serves(request->service())
                     ? absl::OkStatus()
                     : absl::NotFoundError("There is no service " + Quote(request->service())));
  }

  void Watch(Call* call, const Request* request, Response* response) {
    response->set_status(Serves(request->service()) ? Response::SERVING
                                                    : Response::SERVICE_UNKNOWN);
    call->Write(
        [call](bool /*ok*/) { call->OnCancel([call] { call->Finish(absl::CancelledError()); }); });
  }
};

}  // namespace gpugraph
