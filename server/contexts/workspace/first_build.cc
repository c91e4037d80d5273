#include "server/contexts/workspace/first_build.h"

#include <utility>

#include "core/base/error.h"

namespace gpugraph {
namespace {

// The worker builds one part while the next is planned.
class PartSender {
 public:
  PartSender(WorkerLink& worker, const std::string& id, bool instantiate)
      : worker_(worker), request_(About(id)), instantiate_(instantiate) {}

  absl::Status Send(const Blueprint::Part& part) {
    internal::WorkerRequest::Apply& apply = *request_.mutable_apply();
    apply.set_kind(static_cast<uint32_t>(part.kind));
    apply.set_instance(instantiate_ && part.is_last);
    if (apply.instance()) GG_RETURN_IF_ERROR(part.planner.CheckComplete());
    part.plan.SerializeToString(apply.mutable_plan());
    GG_RETURN_IF_ERROR(AwaitLast());
    GG_RETURN_IF_ERROR(worker_.Send(request_));
    awaited_ = true;
    return absl::OkStatus();
  }

  absl::Status AwaitLast() {
    internal::WorkerReply reply;
    return std::exchange(awaited_, false) ? worker_.Await(reply) : absl::OkStatus();
  }

  void TakeBack() {
    if (!request_.has_apply()) return;
    request_.mutable_delete_graph();
    worker_.Call(request_).IgnoreError();  // it fails only if the context has ended
  }

 private:
  WorkerLink& worker_;
  internal::WorkerRequest request_;
  const bool instantiate_;
  bool awaited_ = false;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Blueprint>> PlanAndBuild(const Catalog& catalog, v1::GraphSpec& spec,
                                                        bool instantiate, WorkerLink& worker) {
  PartSender sender(worker, spec.name(), instantiate);
  auto blueprint = Blueprint::Create(
      catalog, spec, [&](const Blueprint::Part& part) { return sender.Send(part); });
  const absl::Status built = LocateIn(spec.nodes(), sender.AwaitLast());
  if (blueprint.ok() && built.ok()) return blueprint;
  sender.TakeBack();
  return blueprint.ok() ? built : blueprint.status();
}

}  // namespace gpugraph
