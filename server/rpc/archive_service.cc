#include "server/rpc/archive_service.h"

#include <grpcpp/support/proto_buffer_reader.h>

#include "core/base/arena.h"
#include "core/base/error.h"

namespace gpugraph {

Unary* ArchiveService::UploadSnapshot(Call* call, const grpc::ByteBuffer* request,
                                      grpc::ByteBuffer* response) {
  return InPool(call, [=, this] {
    grpc::ByteBuffer bytes = *request;
    grpc::ProtoBufferReader reader(&bytes);
    const auto upload = MakeInArena<v1::UploadSnapshotRequest>();
    if (!reader.status().ok() || !upload->ParseFromZeroCopyStream(&reader)) {
      return Invalid("The request is not an UploadSnapshotRequest.");
    }
    v1::UploadSnapshotResponse reply;
    GG_ASSIGN_OR_RETURN(*reply.mutable_graph(), archive_.Upload(*upload));
    const grpc::Slice slice(reply.SerializeAsString());
    *response = grpc::ByteBuffer(&slice, 1);
    return absl::OkStatus();
  });
}

Unary* ArchiveService::DeleteSnapshot(Call* call, const v1::DeleteSnapshotRequest* request,
                                      v1::DeleteSnapshotResponse* /*response*/) {
  return InPool(call, [=, this] { return archive_.Delete(request->name()); });
}

Unary* ArchiveService::InPool(Call* call, absl::AnyInvocable<absl::Status()> change) {
  Unary* reactor = call->DefaultReactor();
  pool_.Post([=, change = std::move(change)]() mutable {
    reactor->Finish(call->IsCancelled() ? grpc::Status::CANCELLED : ToGrpc(change()));
  });
  return reactor;
}

}  // namespace gpugraph
