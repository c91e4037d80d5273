#include "core/graph/blueprint.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"

namespace gpugraph {
namespace {

// Blames the edit that brought in the node at fault, or the batch if the node was there before.
absl::Status LocateInEdits(const EditList& edits, absl::Status status) {
  const std::string node = DetailOf(status, Detail::kNode);
  for (int i = edits.size(); i-- > 0;) {
    if (edits[i].has_set_node() && edits[i].set_node().name() == node) {
      return InField("edits", i, InField("set_node", std::move(status)));
    }
    const std::string path = PathToNode(edits[i].add_nodes().nodes(), node);
    if (!path.empty()) return InField("edits", i, InField("add_nodes." + path, std::move(status)));
  }
  return With(std::move(status), Detail::kField, edits.size() == 1 ? "edits[0]" : "edits");
}

}  // namespace

Blueprint::Blueprint(const Catalog& catalog, v1::GraphSpec spec)
    : catalog_(catalog), spec_(std::move(spec)) {}

absl::StatusOr<std::unique_ptr<Blueprint>> Blueprint::Create(const Catalog& catalog,
                                                             v1::GraphSpec spec,
                                                             v1::Snapshot& plan) {
  if (!v1::EdgeMode_IsValid(spec.edge_mode())) {
    return InvalidField("edge_mode", "Edges are inferred or explicit.");
  }
  std::unique_ptr<Blueprint> blueprint(new Blueprint(catalog, std::move(spec)));
  v1::GraphSpec& kept = blueprint->spec_;
  GG_RETURN_IF_ERROR(LocateIn(kept.nodes(), blueprint->PlanWhole(plan)));

  google::protobuf::RepeatedPtrField<v1::BufferSpec> graph_memory;
  for (const v1::BufferSpec& buffer : kept.buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH) *graph_memory.Add() = buffer;
  }
  // Swapping frees their data and code, where clearing would keep the capacity.
  kept.mutable_buffers()->Swap(&graph_memory);
  google::protobuf::RepeatedPtrField<v1::ModuleSpec>().Swap(kept.mutable_modules());
  return blueprint;
}

absl::Status Blueprint::PlanWhole(v1::Snapshot& plan) {
  auto planner =
      std::make_unique<Planner>(catalog_, spec_.edge_mode(), Planner::Goal::kBuild, planner_.get());
  GG_RETURN_IF_ERROR(planner->symbols().DeclareAll(spec_));
  GG_RETURN_IF_ERROR(planner->Append(spec_.nodes(), 0, plan));
  planner_.swap(planner);
  if (replaced_planner_ == nullptr) replaced_planner_ = std::move(planner);
  return absl::OkStatus();
}

absl::Status Blueprint::Edit(const EditList& edits, v1::Snapshot& plan,
                             absl::FunctionRef<absl::Status(PlanKind)> build) {
  if (editor_ == nullptr) editor_ = std::make_unique<SpecEditor>(spec_);
  const absl::StatusOr<PlanKind> kind = PlanEdits(edits, plan);
  absl::Status status = kind.ok() ? build(*kind) : kind.status();
  if (status.ok()) {
    editor_->Commit();
  } else {
    editor_->Undo();
    if (replaced_planner_ != nullptr) planner_ = std::move(replaced_planner_);
    v1::Snapshot unchanged;
    PlanWhole(unchanged).IgnoreError();  // it has been planned before
  }
  replaced_planner_.reset();
  return status;
}

absl::StatusOr<PlanKind> Blueprint::PlanEdits(const EditList& edits, v1::Snapshot& plan) {
  const int old_top_level = spec_.nodes_size();
  for (int i = 0; i < edits.size(); ++i) {
    GG_RETURN_IF_ERROR_IN(editor_->Apply(edits[i], planner_->symbols()), "edits", i);
  }
  absl::StatusOr<PlanKind> kind = PlanReach(old_top_level, plan);
  if (!kind.ok()) return LocateInEdits(edits, kind.status());
  return kind;
}

absl::StatusOr<PlanKind> Blueprint::PlanReach(int old_top_level, v1::Snapshot& plan) {
  const SpecEditor::Reach& reach = editor_->reach();
  if (reach.structure || (reach.appended && !reach.values.empty())) {
    GG_RETURN_IF_ERROR(PlanWhole(plan));
    return PlanKind::kWhole;
  }
  if (reach.appended) {
    GG_RETURN_IF_ERROR(planner_->Append(spec_.nodes(), old_top_level, plan));
    return PlanKind::kAppended;
  }
  for (const std::string& name : reach.values) {
    GG_RETURN_IF_ERROR(planner_->Relower(editor_->node(name), *plan.add_nodes()));
  }
  return PlanKind::kValues;
}

}  // namespace gpugraph
