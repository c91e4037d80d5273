#include "client/cpp/capsule.h"

#include "core/base/duration.h"
#include "core/base/limits.h"

namespace gpugraph::client {

absl::StatusOr<Capsule> Capsule::Load(const Context& context, const CapsuleFile& file,
                                      const Progress& progress) {
  grpc::ClientContext call;
  context.connection().SetDeadline(call);
  v1::LoadCapsuleResponse reply;
  const auto stream = context.connection().stub<CapsuleStub>().LoadCapsule(&call, &reply);
  auto request = Within<v1::LoadCapsuleRequest>(context.name(), context.uid());
  *request.mutable_capsule() = file.index();
  // A write that fails leaves it to Finish to say why.
  for (uint64_t sent = 0; stream->Write(request) && sent < file.data_bytes();) {
    if (request.has_capsule()) request.Clear();
    if (absl::Status read = file.ReadData(sent, kChunkBytes, *request.mutable_data()); !read.ok()) {
      call.TryCancel();
      stream->Finish();
      return read;
    }
    sent += request.data().size();
    if (progress) progress(sent, file.data_bytes());
  }
  stream->WritesDone();
  GG_RETURN_IF_ERROR(FromGrpc(stream->Finish()));
  return Capsule(Graph(context.session(), reply.graph(), Ownership::kOwned));
}

absl::Status Capsule::Reset() const {
  const auto request = Named<v1::ResetCapsuleRequest>(graph_.name(), graph_.uid());
  return graph_.connection().Call(&CapsuleStub::ResetCapsule, request).status();
}

absl::StatusOr<v1::ReplayCapsuleResponse> Capsule::Replay(const ReplayOptions& options) const {
  auto request = Named<v1::ReplayCapsuleRequest>(graph_.name(), graph_.uid());
  request.set_find_nan(options.find_nan);
  request.set_twice(options.twice);
  request.set_mode(options.mode);
  if (options.timeout) *request.mutable_timeout() = ToProto(*options.timeout);
  return graph_.connection().Call(&CapsuleStub::ReplayCapsule, request);
}

absl::StatusOr<v1::StepCapsuleResponse> Capsule::Step(v1::StepCapsuleRequest request) const {
  request.set_name(graph_.name());
  request.set_uid(graph_.uid());
  return graph_.connection().Call(&CapsuleStub::StepCapsule, request);
}

}  // namespace gpugraph::client
