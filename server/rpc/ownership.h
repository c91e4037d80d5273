// The rule that a context is used only by the identity that made it, and ended by an admin too.
#pragma once

#include <memory>

#include "core/base/text.h"
#include "server/contexts/context.h"
#include "server/transport/call.h"

namespace gpugraph {

inline bool IsOwner(const Call& call, const Context& context) {
  return context.record().owner() == call.caller().name;
}

inline absl::StatusOr<std::shared_ptr<Context>> IfOwnedBy(
    const Call& call, absl::StatusOr<std::shared_ptr<Context>> found) {
  if (!found.ok() || IsOwner(call, **found)) return found;
  const ContextRecord& context = (*found)->record();
  return absl::PermissionDeniedError(absl::StrCat(Quote(context.name()), " belongs to ",
                                                  Quote(context.owner()), ", and you are ",
                                                  Quote(call.caller().name), "."));
}

// For deleting the context, or a graph of it.
inline absl::StatusOr<std::shared_ptr<Context>> IfOwnerOrAdmin(
    const Call& call, absl::StatusOr<std::shared_ptr<Context>> found) {
  if (call.caller().role >= Role::kAdmin) return found;
  return IfOwnedBy(call, std::move(found));
}

// Runs `work` in the context's turn, unless the caller has gone by then.
inline void InTurn(Call* call, const absl::StatusOr<std::shared_ptr<Context>>& context,
                   Context::Lease lease, Context::Work work) {
  if (!context.ok()) return call->Finish(context.status());
  (*context)->Submit(
      lease,
      [call, work = std::move(work)](Workspace& workspace) mutable {
        return call->IsCancelled() ? absl::CancelledError() : work(workspace);
      },
      Finisher(call));
}

}  // namespace gpugraph
