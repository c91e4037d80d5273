#include "core/plan/blueprint.h"

#include <algorithm>
#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "core/base/arena.h"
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

absl::StatusOr<std::unique_ptr<Blueprint>> Blueprint::Create(const Catalog& catalog,
                                                             v1::GraphSpec& spec, BuildPart build,
                                                             int part_nodes) {
  if (!v1::EdgeMode_IsValid(spec.edge_mode())) {
    return InvalidField("edge_mode", "Edges are inferred or explicit.");
  }
  std::unique_ptr<Blueprint> blueprint(new Blueprint(catalog));
  GG_RETURN_IF_ERROR(LocateIn(spec.nodes(), blueprint->PlanInParts(spec, build, part_nodes)));

  auto& buffers = *spec.mutable_buffers();
  buffers.erase(
      std::remove_if(buffers.begin(), buffers.end(),
                     [](auto& buffer) { return buffer.memory() != v1::MEMORY_KIND_GRAPH; }),
      buffers.end());
  spec.clear_modules();
  blueprint->packed_spec_ = spec.SerializeAsString();
  return blueprint;
}

absl::Status Blueprint::PlanInParts(const v1::GraphSpec& spec, BuildPart build, int part_nodes) {
  planner_ = std::make_unique<Planner>(catalog_, spec.edge_mode(), Planner::Goal::kBuild);
  GG_RETURN_IF_ERROR(planner_->symbols().DeclareAll(spec));
  const int size = spec.nodes_size();
  for (int first = 0;; first += part_nodes) {
    const int end = std::min(first + part_nodes, size);
    const auto plan = MakeInArena<v1::Snapshot>();
    const absl::Status planned = planner_->Append(spec.nodes(), first, end, *plan);
    // A node may wait for one of a later part, so only the whole can be refused.
    if (!planned.ok() && part_nodes < size) return PlanInParts(spec, build, size);
    GG_RETURN_IF_ERROR(planned);
    const PlanKind kind = first == 0 ? PlanKind::kWhole : PlanKind::kAppended;
    GG_RETURN_IF_ERROR(build({kind, *plan, end == size, *planner_}));
    if (end == size) return absl::OkStatus();
  }
}

std::shared_ptr<const v1::GraphSpec> Blueprint::Spec() const {
  if (spec_ != nullptr) return spec_;
  const auto spec = MakeInArena<v1::GraphSpec>();
  spec->ParseFromString(packed_spec_);
  return spec;
}

absl::Status Blueprint::PlanWhole(v1::Snapshot& plan) {
  auto planner = std::make_unique<Planner>(catalog_, spec_->edge_mode(), Planner::Goal::kBuild,
                                           planner_.get());
  GG_RETURN_IF_ERROR(planner->symbols().DeclareAll(*spec_));
  GG_RETURN_IF_ERROR(planner->Append(spec_->nodes(), 0, spec_->nodes_size(), plan));
  planner_.swap(planner);
  if (replaced_planner_ == nullptr) replaced_planner_ = std::move(planner);
  return absl::OkStatus();
}

absl::Status Blueprint::Edit(const EditList& edits, v1::Snapshot& plan,
                             absl::FunctionRef<absl::Status(PlanKind)> build) {
  if (spec_ == nullptr) {
    // Not in an arena, which would keep all that edits remove.
    spec_ = std::make_shared<v1::GraphSpec>();
    spec_->ParseFromString(std::exchange(packed_spec_, {}));
    editor_ = std::make_unique<SpecEditor>(*spec_);
  }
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
  const int old_top_level = spec_->nodes_size();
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
    GG_RETURN_IF_ERROR(planner_->Append(spec_->nodes(), old_top_level, spec_->nodes_size(), plan));
    return PlanKind::kAppended;
  }
  for (const std::string& name : reach.values) {
    GG_RETURN_IF_ERROR(planner_->Relower(editor_->node(name), *plan.add_nodes()));
  }
  return PlanKind::kValues;
}

}  // namespace gpugraph
