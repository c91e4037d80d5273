// The handlers of DiagnosticService.
#pragma once

#include "gpugraph/v1/diagnostic_service.grpc.pb.h"
#include "server/contexts/registry.h"
#include "server/rpc/pager.h"
#include "server/rpc/pool.h"
#include "server/rpc/reply.h"
#include "server/rpc/snapshot_reader.h"
#include "server/rpc/watches.h"

namespace gpugraph {

class DiagnosticService final : public v1::DiagnosticService::CallbackService {
 public:
  DiagnosticService(Registry& registry, Pool& pool, Pool& archive_pool)
      : registry_(registry), pool_(pool), reads_(registry, archive_pool), watches_(registry) {}

  Unary* ListContexts(Call* call, const v1::ListContextsRequest* request,
                      v1::ListContextsResponse* response) override;
  Unary* GetContext(Call* call, const v1::GetContextRequest* request,
                    v1::GetContextResponse* response) override;
  Unary* ListGraphs(Call* call, const v1::ListGraphsRequest* request,
                    v1::ListGraphsResponse* response) override;
  Unary* GetSummary(Call* call, const v1::GetSummaryRequest* request,
                    v1::GetSummaryResponse* response) override;
  Unary* GetSnapshot(Call* call, const v1::GetSnapshotRequest* request,
                     v1::GetSnapshotResponse* response) override;
  Unary* GetNode(Call* call, const v1::GetNodeRequest* request,
                 v1::GetNodeResponse* response) override;
  Unary* CheckGraph(Call* call, const v1::CheckGraphRequest* request,
                    v1::CheckGraphResponse* response) override;
  Unary* DiffGraphs(Call* call, const v1::DiffGraphsRequest* request,
                    v1::DiffGraphsResponse* response) override;
  Unary* GetProfile(Call* call, const v1::GetProfileRequest* request,
                    v1::GetProfileResponse* response) override;
  WatchReactor* WatchGraphs(Call* /*call*/, const v1::WatchGraphsRequest* request) override {
    return watches_.Open(*request);
  }

 private:
  Registry& registry_;
  Pool& pool_;
  SnapshotReads reads_;
  Pager pager_;
  Watches watches_;
};

}  // namespace gpugraph
