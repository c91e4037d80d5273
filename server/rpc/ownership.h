// The rule that a context is used only by the identity that made it.
#pragma once

#include <memory>

#include "core/base/text.h"
#include "server/contexts/context.h"
#include "server/transport/call.h"

namespace gpugraph {

inline absl::StatusOr<std::shared_ptr<Context>> IfOwnedBy(
    const Call& call, absl::StatusOr<std::shared_ptr<Context>> found) {
  if (!found.ok()) return found;
  const ContextRecord& context = (*found)->record();
  if (context.owner() == call.caller().name) return found;
  return absl::PermissionDeniedError(absl::StrCat(Quote(context.name()), " belongs to ",
                                                  Quote(context.owner()), ", and you are ",
                                                  Quote(call.caller().name), "."));
}

}  // namespace gpugraph
