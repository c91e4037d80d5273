#include "server/rpc/capsule_service.h"

#include <atomic>

#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "server/rpc/ownership.h"

namespace gpugraph {
namespace {

// The next request is read while the worker takes the last, so it holds at most two.
class CapsuleLoader : public std::enable_shared_from_this<CapsuleLoader> {
 public:
  CapsuleLoader(Registry& registry, Call& call, v1::LoadCapsuleRequest& request,
                v1::LoadCapsuleResponse& response)
      : registry_(registry), call_(call), request_(request), response_(response) {}

  void Start() {
    call_.Read([self = shared_from_this()](bool read) { self->Begin(read); });
  }

 private:
  void Begin(bool read) {
    if (!read) return call_.Finish(InvalidField("parent", "The stream ended with no request."));
    call_.SetSubject(request_.parent());
    auto context = IfOwnedBy(call_, registry_.Find(request_.parent(), request_.parent_uid()));
    if (!context.ok()) return call_.Finish(InField("parent", context.status()));
    context_ = *std::move(context);
    context_->Submit(
        Context::Lease::kRenew,
        [this](Workspace& workspace) { return workspace.capsules.Begin(request_.capsule()); },
        [self = shared_from_this()](const absl::Status& status) {
          status.ok() ? self->Forward() : self->call_.Finish(status);
        });
  }

  void Forward() {
    running_ = 2;
    context_->Submit(
        Context::Lease::kRenew,
        [data = std::move(*request_.mutable_data())](Workspace& workspace) mutable {
          return workspace.capsules.Add(std::move(data));
        },
        [self = shared_from_this()](const absl::Status& status) {
          self->added_ = status;
          self->Join();
        });
    call_.Read(
        [self = shared_from_this()](bool read) {
          self->more_ = read;
          self->Join();
        },
        [self = shared_from_this()](const absl::Status& refusal) {
          self->refusal_ = refusal;
          self->Join();
        });
  }

  // Whichever ends later goes on.
  void Join() {
    if (--running_ != 0) return;
    added_.Update(refusal_);
    if (call_.IsCancelled()) added_.Update(absl::CancelledError());
    if (added_.ok() && more_) return Forward();
    context_->Submit(
        Context::Lease::kRenew,
        [this](Workspace& workspace) {
          if (added_.ok()) added_ = workspace.capsules.Finish(*response_.mutable_graph());
          if (!added_.ok()) workspace.capsules.Abandon();
          return added_;
        },
        [self = shared_from_this()](const absl::Status& status) { self->call_.Finish(status); });
  }

  Registry& registry_;
  Call& call_;
  v1::LoadCapsuleRequest& request_;
  v1::LoadCapsuleResponse& response_;
  std::shared_ptr<Context> context_;
  std::atomic<int> running_ = 0;
  absl::Status added_;
  absl::Status refusal_;
  bool more_ = false;
};

}  // namespace

template <typename Request>
void CapsuleService::InTurnOf(Call* call, const Request* request, Context::Work work) {
  const auto context =
      IfOwnedBy(*call, registry_.FindOwner(request->name(), kGraphs, request->uid()));
  if (!context.ok()) return call->Finish(InField("name", context.status()));
  InTurn(call, context, Context::Lease::kRenew, std::move(work));
}

void CapsuleService::LoadCapsule(Call* call, v1::LoadCapsuleRequest* request,
                                 v1::LoadCapsuleResponse* response) {
  std::make_shared<CapsuleLoader>(registry_, *call, *request, *response)->Start();
}

void CapsuleService::ResetCapsule(Call* call, const v1::ResetCapsuleRequest* request,
                                  v1::ResetCapsuleResponse* /*response*/) {
  InTurnOf(call, request, [=](Workspace& workspace) { return workspace.capsules.Reset(*request); });
}

void CapsuleService::ReplayCapsule(Call* call, const v1::ReplayCapsuleRequest* request,
                                   v1::ReplayCapsuleResponse* response) {
  InTurnOf(call, request,
           [=](Workspace& workspace) { return workspace.capsules.Replay(*request, *response); });
}

void CapsuleService::StepCapsule(Call* call, const v1::StepCapsuleRequest* request,
                                 v1::StepCapsuleResponse* response) {
  InTurnOf(call, request,
           [=](Workspace& workspace) { return workspace.capsules.Step(*request, *response); });
}

}  // namespace gpugraph
