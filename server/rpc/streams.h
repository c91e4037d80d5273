// The streaming calls of GraphService. Each reactor deletes itself when its call is done.
#pragma once

#include "gpugraph/v1/graph_service.pb.h"
#include "server/contexts/registry.h"
#include "server/rpc/reply.h"

namespace gpugraph {

using WriteReactor = grpc::ServerReadReactor<v1::WriteBufferRequest>;
using ReadReactor = grpc::ServerWriteReactor<v1::ReadBufferResponse>;
using LaunchReactor =
    grpc::ServerBidiReactor<v1::StreamLaunchesRequest, v1::StreamLaunchesResponse>;

WriteReactor* NewBufferWriter(Registry& registry, v1::WriteBufferResponse& response);
ReadReactor* NewBufferReader(Registry& registry, const v1::ReadBufferRequest& request);
LaunchReactor* NewLaunchStream(Registry& registry, Call& call);

// One launch, of a stream or by itself. Errors blame fields of the request that holds it.
void ServeLaunch(Registry& registry, Call& call, const v1::Launch& launch, v1::LaunchResult& result,
                 Done done);

}  // namespace gpugraph
