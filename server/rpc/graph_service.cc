#include "server/rpc/graph_service.h"

#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "server/rpc/ownership.h"
#include "server/rpc/profile_reply.h"

namespace gpugraph {
namespace {

absl::StatusOr<std::shared_ptr<Context>> Blaming(absl::string_view field,
                                                 absl::StatusOr<std::shared_ptr<Context>> found) {
  if (found.ok()) return found;
  return InField(field, found.status());
}

void Change(Call* call, const absl::StatusOr<std::shared_ptr<Context>>& context,
            Context::Work work) {
  InTurn(call, context, Context::Lease::kRenew, std::move(work));
}

void Inspect(Call* call, const absl::StatusOr<std::shared_ptr<Context>>& context,
             Context::Work work) {
  InTurn(call, context, Context::Lease::kKeep, std::move(work));
}

}  // namespace

template <typename Request>
GraphService::FoundContext GraphService::Named(const Call* call, const Request* request) const {
  return Blaming("name", IfOwnedBy(*call, registry_.Find(request->name(), request->uid())));
}

template <typename Request>
GraphService::FoundContext GraphService::Parent(const Call* call, const Request* request) const {
  return Blaming("parent",
                 IfOwnedBy(*call, registry_.Find(request->parent(), request->parent_uid())));
}

template <typename Request>
GraphService::FoundContext GraphService::ContextOf(const Call* call, const Request* request,
                                                   absl::string_view collection) const {
  return Blaming(
      "name", IfOwnedBy(*call, registry_.FindOwner(request->name(), collection, request->uid())));
}

template <typename Request>
void GraphService::ChangeGraph(Call* call, const Request* request,
                               absl::AnyInvocable<absl::Status(Graphs&, OwnedGraph&)> change) {
  Change(call, ContextOf(call, request, kGraphs),
         [request, change = std::move(change)](Workspace& workspace) mutable {
           GG_ASSIGN_OR_RETURN_IN(OwnedGraph * graph,
                                  workspace.graphs.Find(request->name(), request->uid()), "name");
           return change(workspace.graphs, *graph);
         });
}

void GraphService::LogIfByAdmin(const Call& call, const Context& context,
                                const std::string& deleted) const {
  if (IsOwner(call, context)) return;
  log_.Warn(
      "admin_delete",
      {{"caller", call.caller().name}, {"owner", context.record().owner()}, {"resource", deleted}});
}

void GraphService::CreateContext(Call* call, const v1::CreateContextRequest* request,
                                 v1::CreateContextResponse* response) {
  if (draining_) {
    return call->Finish(
        With(absl::UnavailableError("The daemon is stopping."), Detail::kRetry, "yes"));
  }
  const auto created = [=](const FoundContext& context) {
    if (context.ok()) {
      *response->mutable_context() = (*context)->record().Describe();
      // No one would learn its name.
      if (call->IsCancelled()) (*context)->End(v1::CONTEXT_STATE_DELETED, "Its caller left.");
    }
    call->Finish(context.status());
  };
  pool_.Post([=, this] { registry_.Create(*request, call->caller().name, created); });
}

void GraphService::RenewContext(Call* call, const v1::RenewContextRequest* request,
                                v1::RenewContextResponse* response) {
  call->Finish([&] {
    GG_ASSIGN_OR_RETURN(const auto context, Named(call, request));
    GG_RETURN_IF_ERROR(context->record().EndStatus());
    GG_ASSIGN_OR_RETURN(const absl::Duration lease,
                        LeaseOf(*request, context->record().lease(), registry_.limits()));
    context->record().Renew(lease);
    context->Wake();
    *response->mutable_context() = context->record().Describe();
    return absl::OkStatus();
  }());
}

void GraphService::DeleteContext(Call* call, const v1::DeleteContextRequest* request,
                                 v1::DeleteContextResponse* /*response*/) {
  const FoundContext found = IfOwnerOrAdmin(*call, registry_.Find(request->name(), request->uid()));
  if (!found.ok()) return call->Finish(InField("name", found.status()));
  Context& context = **found;
  LogIfByAdmin(*call, context, request->name());
  const std::string why =
      IsOwner(*call, context)
          ? "It was deleted."
          : absl::StrCat("The admin ", Quote(call->caller().name), " deleted it.");
  registry_.Delete(context, why, request->discard_post_mortem(), Finisher(call));
}

void GraphService::GetUsage(Call* call, const v1::GetUsageRequest* request,
                            v1::GetUsageResponse* response) {
  Inspect(call, Named(call, request), [=](Workspace& workspace) {
    return workspace.resources.GetUsage(/*trim=*/false, *response->mutable_usage());
  });
}

void GraphService::TrimGraphMemory(Call* call, const v1::TrimGraphMemoryRequest* request,
                                   v1::TrimGraphMemoryResponse* response) {
  Change(call, Named(call, request), [=](Workspace& workspace) {
    return workspace.resources.GetUsage(/*trim=*/true, *response->mutable_usage());
  });
}

void GraphService::CreateBuffer(Call* call, const v1::CreateBufferRequest* request,
                                v1::CreateBufferResponse* response) {
  Change(call, Parent(call, request), [=](Workspace& workspace) {
    return InField(
        "buffer", workspace.resources.CreateBuffer(request->buffer(), *response->mutable_buffer()));
  });
}

void GraphService::ListBuffers(Call* call, const v1::ListBuffersRequest* request,
                               v1::ListBuffersResponse* response) {
  Inspect(call, Parent(call, request), [=](Workspace& workspace) {
    workspace.resources.ListBuffers(*request, *response);
    return absl::OkStatus();
  });
}

void GraphService::DeleteBuffer(Call* call, const v1::DeleteBufferRequest* request,
                                v1::DeleteBufferResponse* /*response*/) {
  Change(call, ContextOf(call, request, kBuffers), [=](Workspace& workspace) {
    const std::string id(ShortName(request->name()));
    GG_RETURN_IF_ERROR(workspace.resources.CheckBufferIs(id, request->uid()));
    GG_RETURN_IF_ERROR(workspace.graphs.CheckUnused(id, &Symbols::UsesBuffer));
    return workspace.resources.DeleteBuffer(id);
  });
}

void GraphService::CreateModule(Call* call, const v1::CreateModuleRequest* request,
                                v1::CreateModuleResponse* response) {
  Change(call, Parent(call, request), [=](Workspace& workspace) {
    return InField(
        "module", workspace.resources.CreateModule(request->module(), *response->mutable_module()));
  });
}

void GraphService::CheckModule(Call* call, const v1::CheckModuleRequest* request,
                               v1::CheckModuleResponse* response) {
  Inspect(call, Parent(call, request), [=](Workspace& workspace) {
    return InField("module", workspace.resources.CheckModule(request->module(), *response));
  });
}

void GraphService::ListModules(Call* call, const v1::ListModulesRequest* request,
                               v1::ListModulesResponse* response) {
  Inspect(call, Parent(call, request), [=](Workspace& workspace) {
    workspace.resources.ListModules(*request, *response);
    return absl::OkStatus();
  });
}

void GraphService::DeleteModule(Call* call, const v1::DeleteModuleRequest* request,
                                v1::DeleteModuleResponse* /*response*/) {
  Change(call, ContextOf(call, request, kModules), [=](Workspace& workspace) {
    const std::string id(ShortName(request->name()));
    GG_RETURN_IF_ERROR(workspace.resources.CheckModuleIs(id, request->uid()));
    GG_RETURN_IF_ERROR(workspace.graphs.CheckUnused(id, &Symbols::UsesModule));
    return workspace.resources.DeleteModule(id);
  });
}

void GraphService::CreateGraph(Call* call, v1::CreateGraphRequest* request,
                               v1::CreateGraphResponse* response) {
  Change(call, Parent(call, request), [=](Workspace& workspace) {
    v1::GraphSpec& spec = *request->mutable_graph();
    return InField("graph", workspace.graphs.Create(spec, request->instantiate(), *response));
  });
}

void GraphService::EditGraph(Call* call, const v1::EditGraphRequest* request,
                             v1::EditGraphResponse* response) {
  ChangeGraph(call, request, [=](Graphs& graphs, OwnedGraph& graph) {
    GG_RETURN_IF_ERROR(CheckRevision(graph, request->expected_revision()));
    GG_RETURN_IF_ERROR(graphs.Edit(graph, request->edits(), *response->mutable_update()));
    *response->mutable_graph() = graph.record->Describe();
    return absl::OkStatus();
  });
}

void GraphService::CloneGraph(Call* call, const v1::CloneGraphRequest* request,
                              v1::CloneGraphResponse* response) {
  ChangeGraph(call, request, [=](Graphs& graphs, OwnedGraph& graph) {
    return graphs.Clone(graph, request->graph_id(), *response->mutable_graph());
  });
}

void GraphService::DeleteGraph(Call* call, const v1::DeleteGraphRequest* request,
                               v1::DeleteGraphResponse* /*response*/) {
  const FoundContext found =
      IfOwnerOrAdmin(*call, registry_.FindOwner(request->name(), kGraphs, request->uid()));
  if (!found.ok()) return call->Finish(InField("name", found.status()));
  const Context* context = found->get();
  const auto lease = IsOwner(*call, *context) ? Context::Lease::kRenew : Context::Lease::kKeep;
  InTurn(call, found, lease, [=, this](Workspace& workspace) {
    GG_ASSIGN_OR_RETURN_IN(OwnedGraph * graph,
                           workspace.graphs.Find(request->name(), request->uid()), "name");
    GG_RETURN_IF_ERROR(workspace.graphs.Delete(*graph));
    LogIfByAdmin(*call, *context, request->name());
    return absl::OkStatus();
  });
}

void GraphService::InstantiateGraph(Call* call, const v1::InstantiateGraphRequest* request,
                                    v1::InstantiateGraphResponse* response) {
  ChangeGraph(call, request, [=](Graphs& graphs, OwnedGraph& graph) {
    GG_RETURN_IF_ERROR(graphs.Instantiate(graph, request->upload()));
    *response->mutable_graph() = graph.record->Describe();
    return absl::OkStatus();
  });
}

void GraphService::LaunchGraph(Call* call, const v1::LaunchGraphRequest* request,
                               v1::LaunchGraphResponse* response) {
  ServeLaunch(registry_, *call, request->launch(), *response->mutable_result(), Finisher(call));
}

void GraphService::GetLaunch(Call* call, const v1::GetLaunchRequest* request,
                             v1::GetLaunchResponse* response) {
  const FoundContext context = Parent(call, request);
  if (!context.ok()) return call->Finish(context.status());
  (*context)->GetLaunch(request->request_id(), *response->mutable_result(), Finisher(call));
}

void GraphService::ProfileGraph(Call* call, const v1::ProfileGraphRequest* request,
                                v1::ProfileGraphResponse* response) {
  Change(call, ContextOf(call, request, kGraphs), [=](Workspace& workspace) {
    GG_ASSIGN_OR_RETURN(const GraphRecord::Copy timed, workspace.launcher.Time(*request));
    return ReplyWithProfile(timed, request->include_timeline(), *response);
  });
}

}  // namespace gpugraph
