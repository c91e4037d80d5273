// The handlers of ArchiveService.
#pragma once

#include "gpugraph/v1/archive_service.grpc.pb.h"
#include "server/rpc/pool.h"
#include "server/rpc/reply.h"
#include "server/store/archive.h"

namespace gpugraph {

// An upload arrives as bytes, since gRPC would parse hundreds of megabytes on its own thread.
class ArchiveService final
    : public v1::ArchiveService::WithRawCallbackMethod_UploadSnapshot<
          v1::ArchiveService::WithCallbackMethod_DeleteSnapshot<v1::ArchiveService::Service>> {
 public:
  ArchiveService(store::Archive& archive, Pool& pool) : archive_(archive), pool_(pool) {}

  Unary* UploadSnapshot(Call* call, const grpc::ByteBuffer* request,
                        grpc::ByteBuffer* response) override;
  Unary* DeleteSnapshot(Call* call, const v1::DeleteSnapshotRequest* request,
                        v1::DeleteSnapshotResponse* response) override;

 private:
  Unary* InPool(Call* call, absl::AnyInvocable<absl::Status()> change);

  store::Archive& archive_;
  Pool& pool_;
};

}  // namespace gpugraph
