// The part of a node that a plan of PlanKind::kValues changes.
#pragma once

#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// It allocates nothing, so a message in an arena can take any number of changes.
inline void CopyValues(const v1::SnapshotNode& from, v1::SnapshotNode& to) {
  to.set_disabled(from.disabled());
  // Only a kernel has a value that a variable sets.
  for (int i = 0; i < from.kernel().args_size(); ++i) {
    if (!from.kernel().args(i).has_scalar()) continue;
    *to.mutable_kernel()->mutable_args(i)->mutable_scalar() = from.kernel().args(i).scalar();
  }
}

}  // namespace gpugraph
