// The authority on a graph: its spec, and the plans that keep a device's copy in step with it.
#pragma once

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "core/plan/plan_kind.h"
#include "core/plan/planner.h"
#include "core/plan/spec_editor.h"

namespace gpugraph {

using EditList = google::protobuf::RepeatedPtrField<v1::Edit>;

class Blueprint {
 public:
  // Some of a new graph's plan. One of kWhole starts the graph, or starts it over.
  struct Part {
    PlanKind kind = PlanKind::kWhole;
    const v1::Snapshot& plan;
    bool is_last = false;
    const Planner& planner;
  };
  using BuildPart = absl::FunctionRef<absl::Status(const Part&)>;
  // Few enough to stay in a core's cache.
  static constexpr int kPartNodes = 512;

  // Plans `spec` for `build`, `part_nodes` top-level nodes at a time. The context's buffers and
  // modules must be in `catalog`, which must outlive the blueprint, and are taken out of the spec.
  // Errors blame fields of the spec.
  static absl::StatusOr<std::unique_ptr<Blueprint>> Create(const Catalog& catalog,
                                                           v1::GraphSpec& spec, BuildPart build,
                                                           int part_nodes = kPartNodes);

  // Applies the edits, fills `plan` with as little as the device needs, and calls `build`. If
  // anything fails, nothing has changed. Errors blame "edits[N]...".
  absl::Status Edit(const EditList& edits, v1::Snapshot& plan,
                    absl::FunctionRef<absl::Status(PlanKind)> build);

  // Without the declarations of the context's buffers and modules.
  std::shared_ptr<const v1::GraphSpec> Spec() const;
  const Planner& planner() const { return *planner_; }

 private:
  explicit Blueprint(const Catalog& catalog) : catalog_(catalog) {}

  absl::Status PlanInParts(const v1::GraphSpec& spec, BuildPart build, int part_nodes);
  absl::Status PlanWhole(v1::Snapshot& plan);
  absl::StatusOr<PlanKind> PlanEdits(const EditList& edits, v1::Snapshot& plan);
  absl::StatusOr<PlanKind> PlanReach(int old_top_level, v1::Snapshot& plan);

  const Catalog& catalog_;
  std::unique_ptr<Planner> planner_;
  // During an edit, the planner that knows the ids of the nodes that the edit removes.
  std::unique_ptr<Planner> replaced_planner_;
  // Many graphs are never edited, so until its first edit the spec is kept in its wire form.
  std::string packed_spec_;
  std::shared_ptr<v1::GraphSpec> spec_;
  std::unique_ptr<SpecEditor> editor_;
};

}  // namespace gpugraph
