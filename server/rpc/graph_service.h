// The handlers of GraphService.
#pragma once

#include "gpugraph/v1/graph_service.grpc.pb.h"
#include "server/contexts/registry.h"
#include "server/rpc/pool.h"
#include "server/rpc/streams.h"

namespace gpugraph {

class GraphService final : public v1::GraphService::CallbackService {
 public:
  GraphService(Registry& registry, Pool& pool) : registry_(registry), pool_(pool) {}

  Unary* CreateContext(Call* call, const v1::CreateContextRequest* request,
                       v1::CreateContextResponse* response) override;
  Unary* RenewContext(Call* call, const v1::RenewContextRequest* request,
                      v1::RenewContextResponse* response) override;
  Unary* DeleteContext(Call* call, const v1::DeleteContextRequest* request,
                       v1::DeleteContextResponse* response) override;
  Unary* GetUsage(Call* call, const v1::GetUsageRequest* request,
                  v1::GetUsageResponse* response) override;
  Unary* TrimGraphMemory(Call* call, const v1::TrimGraphMemoryRequest* request,
                         v1::TrimGraphMemoryResponse* response) override;
  Unary* CreateBuffer(Call* call, const v1::CreateBufferRequest* request,
                      v1::CreateBufferResponse* response) override;
  Unary* ListBuffers(Call* call, const v1::ListBuffersRequest* request,
                     v1::ListBuffersResponse* response) override;
  Unary* DeleteBuffer(Call* call, const v1::DeleteBufferRequest* request,
                      v1::DeleteBufferResponse* response) override;
  Unary* CreateModule(Call* call, const v1::CreateModuleRequest* request,
                      v1::CreateModuleResponse* response) override;
  Unary* CheckModule(Call* call, const v1::CheckModuleRequest* request,
                     v1::CheckModuleResponse* response) override;
  Unary* ListModules(Call* call, const v1::ListModulesRequest* request,
                     v1::ListModulesResponse* response) override;
  Unary* DeleteModule(Call* call, const v1::DeleteModuleRequest* request,
                      v1::DeleteModuleResponse* response) override;
  Unary* CreateGraph(Call* call, const v1::CreateGraphRequest* request,
                     v1::CreateGraphResponse* response) override;
  Unary* EditGraph(Call* call, const v1::EditGraphRequest* request,
                   v1::EditGraphResponse* response) override;
  Unary* CloneGraph(Call* call, const v1::CloneGraphRequest* request,
                    v1::CloneGraphResponse* response) override;
  Unary* DeleteGraph(Call* call, const v1::DeleteGraphRequest* request,
                     v1::DeleteGraphResponse* response) override;
  Unary* InstantiateGraph(Call* call, const v1::InstantiateGraphRequest* request,
                          v1::InstantiateGraphResponse* response) override;
  Unary* LaunchGraph(Call* call, const v1::LaunchGraphRequest* request,
                     v1::LaunchGraphResponse* response) override;
  Unary* GetLaunch(Call* call, const v1::GetLaunchRequest* request,
                   v1::GetLaunchResponse* response) override;
  Unary* ProfileGraph(Call* call, const v1::ProfileGraphRequest* request,
                      v1::ProfileGraphResponse* response) override;

  WriteReactor* WriteBuffer(Call* /*call*/, v1::WriteBufferResponse* response) override {
    return NewBufferWriter(registry_, *response);
  }
  ReadReactor* ReadBuffer(Call* /*call*/, const v1::ReadBufferRequest* request) override {
    return NewBufferReader(registry_, *request);
  }
  LaunchReactor* StreamLaunches(Call* call) override { return NewLaunchStream(registry_, *call); }

 private:
  using FoundContext = absl::StatusOr<std::shared_ptr<Context>>;

  FoundContext Named(const std::string& name) const;
  FoundContext Parent(const std::string& parent) const;
  FoundContext OwnerOf(const std::string& name, absl::string_view collection) const;
  Unary* ChangeGraph(Call* call, const std::string& name,
                     absl::AnyInvocable<absl::Status(Graphs&, OwnedGraph&)> change);

  Registry& registry_;
  Pool& pool_;
};

}  // namespace gpugraph
