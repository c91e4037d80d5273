#include "server/rpc/graph_service.h"

#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "server/rpc/profile_reply.h"

namespace gpugraph {
namespace {

// Runs `work` in the context's turn, unless the caller has gone by then.
Unary* InTurn(Call* call, const absl::StatusOr<std::shared_ptr<Context>>& context,
              Context::Lease lease, Context::Work work) {
  if (!context.ok()) return Reply(call, context.status());
  Unary* reactor = call->DefaultReactor();
  (*context)->Submit(
      lease,
      [call, work = std::move(work)](Workspace& workspace) mutable {
        return call->IsCancelled() ? absl::CancelledError() : work(workspace);
      },
      Finisher(reactor));
  return reactor;
}

Unary* Change(Call* call, const absl::StatusOr<std::shared_ptr<Context>>& context,
              Context::Work work) {
  return InTurn(call, context, Context::Lease::kRenew, std::move(work));
}

Unary* Inspect(Call* call, const absl::StatusOr<std::shared_ptr<Context>>& context,
               Context::Work work) {
  return InTurn(call, context, Context::Lease::kKeep, std::move(work));
}

}  // namespace

GraphService::FoundContext GraphService::Named(const std::string& name) const {
  GG_ASSIGN_OR_RETURN_IN(auto context, registry_.Find(name), "name");
  return context;
}

GraphService::FoundContext GraphService::Parent(const std::string& parent) const {
  GG_ASSIGN_OR_RETURN_IN(auto context, registry_.Find(parent), "parent");
  return context;
}

GraphService::FoundContext GraphService::OwnerOf(const std::string& name,
                                                 absl::string_view collection) const {
  GG_ASSIGN_OR_RETURN_IN(auto context, registry_.FindOwner(name, collection), "name");
  return context;
}

Unary* GraphService::ChangeGraph(Call* call, const std::string& name,
                                 absl::AnyInvocable<absl::Status(Graphs&, OwnedGraph&)> change) {
  return Change(call, OwnerOf(name, kGraphs),
                [&name, change = std::move(change)](Workspace& workspace) mutable {
                  GG_ASSIGN_OR_RETURN_IN(OwnedGraph * graph, workspace.graphs.Find(name), "name");
                  return change(workspace.graphs, *graph);
                });
}

Unary* GraphService::CreateContext(Call* call, const v1::CreateContextRequest* request,
                                   v1::CreateContextResponse* response) {
  Unary* reactor = call->DefaultReactor();
  const auto created = [=](const FoundContext& context) {
    if (context.ok()) {
      *response->mutable_context() = (*context)->record().Describe();
      // No one would learn its name.
      if (call->IsCancelled()) (*context)->End(v1::CONTEXT_STATE_DELETED, "Its caller left.");
    }
    reactor->Finish(ToGrpc(context.status()));
  };
  pool_.Post([=, this] { registry_.Create(*request, created); });
  return reactor;
}

Unary* GraphService::RenewContext(Call* call, const v1::RenewContextRequest* request,
                                  v1::RenewContextResponse* response) {
  return Reply(call, [&] {
    GG_ASSIGN_OR_RETURN(const auto context, Named(request->name()));
    GG_RETURN_IF_ERROR(context->record().EndStatus());
    GG_ASSIGN_OR_RETURN(
        const absl::Duration lease,
        CheckDuration(request->has_lease(), request->lease(), context->record().lease(), "lease"));
    context->record().Renew(lease);
    context->Wake();
    *response->mutable_context() = context->record().Describe();
    return absl::OkStatus();
  }());
}

Unary* GraphService::DeleteContext(Call* call, const v1::DeleteContextRequest* request,
                                   v1::DeleteContextResponse* /*response*/) {
  Unary* reactor = call->DefaultReactor();
  registry_.Delete(*request, Finisher(reactor));
  return reactor;
}

Unary* GraphService::GetUsage(Call* call, const v1::GetUsageRequest* request,
                              v1::GetUsageResponse* response) {
  return Inspect(call, Named(request->name()), [=](Workspace& workspace) {
    return workspace.resources.GetUsage(/*trim=*/false, *response->mutable_usage());
  });
}

Unary* GraphService::TrimGraphMemory(Call* call, const v1::TrimGraphMemoryRequest* request,
                                     v1::TrimGraphMemoryResponse* response) {
  return Change(call, Named(request->name()), [=](Workspace& workspace) {
    return workspace.resources.GetUsage(/*trim=*/true, *response->mutable_usage());
  });
}

Unary* GraphService::CreateBuffer(Call* call, const v1::CreateBufferRequest* request,
                                  v1::CreateBufferResponse* response) {
  return Change(call, Parent(request->parent()), [=](Workspace& workspace) {
    return InField(
        "buffer", workspace.resources.CreateBuffer(request->buffer(), *response->mutable_buffer()));
  });
}

Unary* GraphService::ListBuffers(Call* call, const v1::ListBuffersRequest* request,
                                 v1::ListBuffersResponse* response) {
  return Inspect(call, Parent(request->parent()), [=](Workspace& workspace) {
    workspace.resources.ListBuffers(*request, *response);
    return absl::OkStatus();
  });
}

Unary* GraphService::DeleteBuffer(Call* call, const v1::DeleteBufferRequest* request,
                                  v1::DeleteBufferResponse* /*response*/) {
  return Change(call, OwnerOf(request->name(), kBuffers), [=](Workspace& workspace) {
    const std::string id(ShortName(request->name()));
    GG_RETURN_IF_ERROR(workspace.graphs.CheckUnused(id, &Symbols::UsesBuffer));
    return workspace.resources.DeleteBuffer(id);
  });
}

Unary* GraphService::CreateModule(Call* call, const v1::CreateModuleRequest* request,
                                  v1::CreateModuleResponse* response) {
  return Change(call, Parent(request->parent()), [=](Workspace& workspace) {
    return InField(
        "module", workspace.resources.CreateModule(request->module(), *response->mutable_module()));
  });
}

Unary* GraphService::CheckModule(Call* call, const v1::CheckModuleRequest* request,
                                 v1::CheckModuleResponse* response) {
  return Inspect(call, Parent(request->parent()), [=](Workspace& workspace) {
    return InField("module", workspace.resources.CheckModule(request->module(), *response));
  });
}

Unary* GraphService::ListModules(Call* call, const v1::ListModulesRequest* request,
                                 v1::ListModulesResponse* response) {
  return Inspect(call, Parent(request->parent()), [=](Workspace& workspace) {
    workspace.resources.ListModules(*request, *response);
    return absl::OkStatus();
  });
}

Unary* GraphService::DeleteModule(Call* call, const v1::DeleteModuleRequest* request,
                                  v1::DeleteModuleResponse* /*response*/) {
  return Change(call, OwnerOf(request->name(), kModules), [=](Workspace& workspace) {
    const std::string id(ShortName(request->name()));
    GG_RETURN_IF_ERROR(workspace.graphs.CheckUnused(id, &Symbols::UsesModule));
    return workspace.resources.DeleteModule(id);
  });
}

Unary* GraphService::CreateGraph(Call* call, const v1::CreateGraphRequest* request,
                                 v1::CreateGraphResponse* response) {
  return Change(call, Parent(request->parent()), [=](Workspace& workspace) {
    // The request is this call's alone, and a large spec is dear to copy.
    v1::GraphSpec& spec = *const_cast<v1::CreateGraphRequest*>(request)->mutable_graph();
    return InField("graph",
                   workspace.graphs.Create(std::move(spec), request->instantiate(), *response));
  });
}

Unary* GraphService::EditGraph(Call* call, const v1::EditGraphRequest* request,
                               v1::EditGraphResponse* response) {
  return ChangeGraph(call, request->name(), [=](Graphs& graphs, OwnedGraph& graph) {
    GG_RETURN_IF_ERROR(CheckRevision(graph, request->expected_revision()));
    GG_RETURN_IF_ERROR(graphs.Edit(graph, request->edits(), *response->mutable_update()));
    *response->mutable_graph() = graph.record->Describe();
    return absl::OkStatus();
  });
}

Unary* GraphService::CloneGraph(Call* call, const v1::CloneGraphRequest* request,
                                v1::CloneGraphResponse* response) {
  return ChangeGraph(call, request->name(), [=](Graphs& graphs, OwnedGraph& graph) {
    return graphs.Clone(graph, request->graph_id(), *response->mutable_graph());
  });
}

Unary* GraphService::DeleteGraph(Call* call, const v1::DeleteGraphRequest* request,
                                 v1::DeleteGraphResponse* /*response*/) {
  return ChangeGraph(call, request->name(),
                     [](Graphs& graphs, OwnedGraph& graph) { return graphs.Delete(graph); });
}

Unary* GraphService::InstantiateGraph(Call* call, const v1::InstantiateGraphRequest* request,
                                      v1::InstantiateGraphResponse* response) {
  return ChangeGraph(call, request->name(), [=](Graphs& graphs, OwnedGraph& graph) {
    GG_RETURN_IF_ERROR(graphs.Instantiate(graph, request->upload()));
    *response->mutable_graph() = graph.record->Describe();
    return absl::OkStatus();
  });
}

Unary* GraphService::LaunchGraph(Call* call, const v1::LaunchGraphRequest* request,
                                 v1::LaunchGraphResponse* response) {
  Unary* reactor = call->DefaultReactor();
  ServeLaunch(registry_, *call, request->launch(), *response->mutable_result(), Finisher(reactor));
  return reactor;
}

Unary* GraphService::GetLaunch(Call* call, const v1::GetLaunchRequest* request,
                               v1::GetLaunchResponse* response) {
  const FoundContext context = Parent(request->parent());
  if (!context.ok()) return Reply(call, context.status());
  Unary* reactor = call->DefaultReactor();
  (*context)->GetLaunch(request->request_id(), *response->mutable_result(), Finisher(reactor));
  return reactor;
}

Unary* GraphService::ProfileGraph(Call* call, const v1::ProfileGraphRequest* request,
                                  v1::ProfileGraphResponse* response) {
  return Change(call, OwnerOf(request->name(), kGraphs), [=](Workspace& workspace) {
    GG_ASSIGN_OR_RETURN(const GraphRecord::Copy timed, workspace.launcher.Time(*request));
    return ReplyWithProfile(timed, request->include_timeline(), *response);
  });
}

}  // namespace gpugraph
