// Who is making a gRPC call, and the role that its method needs.
#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/server_context.h>

#include "server/access/roster.h"

namespace gpugraph {

Role RoleNeededFor(const google::protobuf::MethodDescriptor& method);

// A token, if the call has one, decides.
Caller Identify(const Roster& roster, const grpc::ServerContext& call);

}  // namespace gpugraph
