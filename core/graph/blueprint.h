// The authority on a graph: its spec, and the plans that keep a device's copy in step with it.
#pragma once

#include <memory>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/graph/plan_kind.h"
#include "core/graph/planner.h"
#include "core/graph/spec_editor.h"

namespace gpugraph {

using EditList = google::protobuf::RepeatedPtrField<v1::Edit>;

class Blueprint {
 public:
  // Plans `spec` whole into `plan`. The context's buffers and modules must be in `catalog`, which
  // must outlive the blueprint. Errors blame fields of the spec.
  static absl::StatusOr<std::unique_ptr<Blueprint>> Create(const Catalog& catalog,
                                                           v1::GraphSpec spec, v1::Snapshot& plan);

  // Applies the edits, fills `plan` with as little as the device needs, and calls `build`. If
  // anything fails, nothing has changed. Errors blame "edits[N]...".
  absl::Status Edit(const EditList& edits, v1::Snapshot& plan,
                    absl::FunctionRef<absl::Status(PlanKind)> build);

  // Without the declarations of the context's buffers and modules.
  const v1::GraphSpec& spec() const { return spec_; }
  const Planner& planner() const { return *planner_; }

 private:
  Blueprint(const Catalog& catalog, v1::GraphSpec spec);

  absl::Status PlanWhole(v1::Snapshot& plan);
  absl::StatusOr<PlanKind> PlanEdits(const EditList& edits, v1::Snapshot& plan);
  absl::StatusOr<PlanKind> PlanReach(int old_top_level, v1::Snapshot& plan);

  const Catalog& catalog_;
  v1::GraphSpec spec_;
  std::unique_ptr<Planner> planner_;
  // During an edit, the planner that knows the ids of the nodes that the edit removes.
  std::unique_ptr<Planner> replaced_planner_;
  // Made at the first edit, as many graphs have none.
  std::unique_ptr<SpecEditor> editor_;
};

}  // namespace gpugraph
