// Ending a call with one of our statuses.
#pragma once

#include <grpcpp/grpcpp.h>

#include "absl/status/status.h"
#include "core/base/wire_status.h"

namespace gpugraph {

using Call = grpc::CallbackServerContext;
using Unary = grpc::ServerUnaryReactor;

inline grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  const WireStatus wire = ToWire(status);
  return {static_cast<grpc::StatusCode>(wire.code), wire.message, wire.details};
}

inline Unary* Reply(Call* call, const absl::Status& status) {
  Unary* reactor = call->DefaultReactor();
  reactor->Finish(ToGrpc(status));
  return reactor;
}

// What ends the call, once its status is known.
template <typename Reactor>
auto Finisher(Reactor* reactor) {
  return [reactor](const absl::Status& status) { reactor->Finish(ToGrpc(status)); };
}

}  // namespace gpugraph
