// Applies edits to a spec in place, and can take them back.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "absl/container/btree_set.h"
#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "core/plan/spec_walk.h"
#include "core/plan/symbols.h"
#include "gpugraph/v1/edit.pb.h"

namespace gpugraph {

class SpecEditor {
 public:
  // How much of the plan the edits since the last Commit or Undo have outdated.
  struct Reach {
    // Nodes with new values and the same accesses.
    absl::btree_set<std::string> values;
    // Whether nodes follow the old top level.
    bool appended = false;
    // Whether anything else changed.
    bool structure = false;
  };

  // `spec` must outlive this, and change only through it.
  explicit SpecEditor(v1::GraphSpec& spec);

  // Declarations are checked against `symbols`, and change them too; nodes are left to the planner.
  absl::Status Apply(const v1::Edit& edit, Symbols& symbols);

  const Reach& reach() const { return reach_; }
  const v1::Node& node(const std::string& name) const { return *places_.at(name).node; }

  void Commit();
  void Undo();

 private:
  struct Place {
    v1::Node* node = nullptr;
    NodeList* siblings = nullptr;
    int depth = 0;
  };

  absl::StatusOr<Place> Find(const std::string& name) const;
  void Index(const Place& place);
  void Unindex(const v1::Node& node);
  void IndexAll();
  // Keeps a copy of the spec to go back to. Such edits cost a whole plan anyway.
  void ChangeStructure();
  // Steps after such a copy need no undoing of their own.
  void OnUndo(std::function<void()> step);

  absl::Status AddNodes(const v1::AddNodes& edit);
  absl::Status RemoveNode(const std::string& name);
  absl::Status SetNode(const v1::Node& edit);
  absl::Status SetEnabled(const v1::SetEnabled& edit);
  absl::Status AddEdge(const v1::NamedEdge& edit);
  absl::Status RemoveEdge(const v1::NamedEdge& edit);
  absl::Status SetVariable(const v1::Variable& edit, Symbols& symbols);
  absl::Status BindBuffer(const v1::BindBuffer& edit, Symbols& symbols);
  template <typename Declaration>
  absl::Status Declare(const Declaration& edit,
                       google::protobuf::RepeatedPtrField<Declaration>* (v1::GraphSpec::*list)(),
                       Symbols& symbols);

  v1::GraphSpec& spec_;
  absl::flat_hash_map<std::string, Place> places_;
  absl::flat_hash_map<std::string, int> variable_indexes_;
  absl::flat_hash_map<std::string, absl::btree_set<std::string>> variable_users_;
  Reach reach_;
  std::vector<std::function<void()>> undo_;
};

}  // namespace gpugraph
