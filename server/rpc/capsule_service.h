// The handlers of CapsuleService.
#pragma once

#include "gpugraph/v1/capsule_service.grpc.pb.h"
#include "server/contexts/registry.h"
#include "server/transport/router.h"

namespace gpugraph {

class CapsuleService {
 public:
  explicit CapsuleService(Registry& registry) : registry_(registry) {}

  void AddTo(Router& router) {
    router.Add<v1::CapsuleService>(*this, GG_RPC(LoadCapsule), GG_RPC(ResetCapsule),
                                   GG_RPC(ReplayCapsule), GG_RPC(StepCapsule));
  }

 private:
  void LoadCapsule(Call* call, v1::LoadCapsuleRequest* request, v1::LoadCapsuleResponse* response);
  void ResetCapsule(Call* call, const v1::ResetCapsuleRequest* request,
                    v1::ResetCapsuleResponse* response);
  void ReplayCapsule(Call* call, const v1::ReplayCapsuleRequest* request,
                     v1::ReplayCapsuleResponse* response);
  void StepCapsule(Call* call, const v1::StepCapsuleRequest* request,
                   v1::StepCapsuleResponse* response);

  template <typename Request>
  void InTurnOf(Call* call, const Request* request, Context::Work work);

  Registry& registry_;
};

}  // namespace gpugraph
