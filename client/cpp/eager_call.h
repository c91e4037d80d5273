// A unary call whose thread stays awake for a reply that is due soon, as CUDA's own waits do.
#pragma once

#include "core/base/spin.h"
#include "core/remote/call_queue.h"

namespace gpugraph::client {

template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> CallEagerly(const Connection& connection,
                                     AsyncMethod<Stub, Request, Response> method,
                                     const Request& request, std::chrono::nanoseconds spin) {
  grpc::CompletionQueue queue;
  grpc::ClientContext call;
  connection.SetDeadline(call);
  Response response;
  grpc::Status status;
  const auto reader = (connection.stub<Stub>().*method)(&call, request, &queue);
  reader->Finish(&response, &status, &call);
  void* tag = nullptr;
  bool ok = false;
  const auto arrived = [&] {
    return queue.AsyncNext(&tag, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC)) ==
           grpc::CompletionQueue::GOT_EVENT;
  };
  if (!SpinUntil(spin, arrived)) queue.Next(&tag, &ok);
  queue.Shutdown();
  queue.Next(&tag, &ok);
  GG_RETURN_IF_ERROR(FromGrpc(status));
  return response;
}

}  // namespace gpugraph::client
