// The Handler's calls about its capsule.
#include "core/base/error.h"
#include "core/device/replay/nan_search.h"
#include "core/device/replay/trace.h"
#include "server/worker/handler.h"

namespace gpugraph {

absl::Status Handler::OnCapsule(const internal::WorkerRequest& request,
                                internal::WorkerReply& reply) {
  using Call = internal::WorkerRequest::CapsuleCall;
  const Call& call = request.capsule();
  const absl::Duration timeout = absl::Nanoseconds(request.timeout_nanos());
  v1::ReplayCapsuleResponse& replay = *reply.mutable_replay();
  switch (call.call_case()) {
    case Call::kBegin:
      GG_RETURN_IF_ERROR(output_.Capture());
      return capsule_.emplace(*inventory_, call.begin()).Begin();
    case Call::kData:
      return capsule_->Add(call.data());
    case Call::kFinish:
      return FinishCapsule(request.name());
    case Call::kDrop:
      graphs_.erase(request.name());
      capsule_.reset();
      return absl::OkStatus();
    case Call::kReset:
      return capsule_->Reset();
    case Call::kCompare:
      return capsule_->Compare(replay);
    case Call::kFindNan:
      return capsule::FindNan(*capsule_, timeout, *replay.mutable_report(), *reply.mutable_fault());
    case Call::kTwice:
      return capsule::CompareTwoRuns(*capsule_, graphs_.at(request.name()), timeout,
                                     *replay.mutable_report(), *reply.mutable_fault());
    case Call::kStep:
      return capsule::Trace(*capsule_, call.step(), timeout, *reply.mutable_step(),
                            *reply.mutable_fault());
    case Call::CALL_NOT_SET:
      break;
  }
  return absl::InternalError("gpugraph-worker is not from the same build as gpugraphd.");
}

absl::Status Handler::FinishCapsule(const std::string& name) {
  GG_RETURN_IF_ERROR(capsule_->Finish());
  LiveGraph& graph = graphs_.try_emplace(name, *inventory_).first->second;
  v1::Update unused;
  GG_RETURN_IF_ERROR(graph.Apply(PlanKind::kWhole, capsule_->plan(), /*instance=*/true, unused));
  return graph.Instantiate(/*upload=*/true);
}

}  // namespace gpugraph
