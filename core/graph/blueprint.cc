#include "core/graph/blueprint.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/base/error.h"

namespace gpugraph {
namespace {

// The field of `edit` that gave `node` the `field` that is at fault. Empty if there is none.
std::string FieldInEdit(const v1::Edit& edit, const std::string& node, const std::string& field) {
  if (edit.has_set_enabled() && edit.set_enabled().node() == node && field == "disabled") {
    return "set_enabled";
  }
  if (edit.has_add_edge()) {
    const bool into = edit.add_edge().to_node() == node;
    const bool on_cycle = field == "after" && (into || edit.add_edge().from_node() == node);
    return on_cycle || (into && absl::StartsWith(field, "dependencies")) ? "add_edge" : "";
  }
  const std::string tail = field.empty() ? "" : "." + field;
  if (edit.has_set_node()) {
    NodeList alone;
    *alone.Add() = edit.set_node();
    const std::string path = PathToNode(alone, node);
    return path.empty() ? "" : absl::StrCat("set_node", absl::StripPrefix(path, "nodes[0]"), tail);
  }
  const std::string path = PathToNode(edit.add_nodes().nodes(), node);
  return path.empty() ? "" : absl::StrCat("add_nodes.", path, tail);
}

// Blames the last edit that brought in what is at fault, or the batch if it was there before.
absl::Status LocateInEdits(const EditList& edits, absl::Status status) {
  const std::string node = DetailOf(status, Detail::kNode);
  const std::string field = DetailOf(status, Detail::kField);
  for (int i = edits.size(); i-- > 0;) {
    const std::string within = FieldInEdit(edits[i], node, field);
    if (!within.empty())
      return InField("edits", i, With(std::move(status), Detail::kField, within));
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
