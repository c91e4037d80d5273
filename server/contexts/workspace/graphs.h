// A context's graphs: each one's spec here, and its copy in the worker, kept in step.
#pragma once

#include <string>

#include "absl/container/node_hash_map.h"
#include "server/contexts/workspace/resources.h"
#include "server/contexts/workspace/snapshotter.h"

namespace gpugraph {

// Refuses a graph that is not at the revision that a caller expects. 0 expects any.
absl::Status CheckRevision(const OwnedGraph& graph, uint64_t expected);

class Graphs {
 public:
  Graphs(ContextRecord& record, WorkerLink& worker, Resources& resources, Snapshotter& snapshotter)
      : record_(record), worker_(worker), resources_(resources), snapshotter_(snapshotter) {}

  bool empty() const { return graphs_.empty(); }
  // By its resource name, and the uid that the request wants.
  absl::StatusOr<OwnedGraph*> Find(absl::string_view name, absl::string_view uid);

  // It takes the spec's data and code out of it. Errors blame fields of the spec.
  absl::Status Create(v1::GraphSpec& spec, bool instantiate, v1::CreateGraphResponse& response);
  // The worker has built it, and the quota has `memory_bytes` for it.
  v1::Graph AddCapsule(v1::Snapshot snapshot, uint64_t memory_bytes);
  absl::Status Edit(OwnedGraph& graph, const EditList& edits, v1::Update& update);
  absl::Status Clone(const OwnedGraph& graph, const std::string& id, v1::Graph& clone);
  absl::Status Instantiate(OwnedGraph& graph, bool upload);
  absl::Status Delete(OwnedGraph& graph);

  // Refuses while a graph uses the buffer or module: `uses` is UsesBuffer or UsesModule.
  absl::Status CheckUnused(const std::string& id,
                           bool (Symbols::*uses)(const std::string&) const) const;

 private:
  absl::Status CheckNewId(const std::string& id) const;
  absl::Status Build(v1::GraphSpec& spec, bool instantiate, v1::Graph& built);
  OwnedGraph& Add(const std::string& id, uint64_t memory_bytes);
  absl::Status DropCapsule(OwnedGraph& graph);
  void Publish(const OwnedGraph& graph);

  ContextRecord& record_;
  WorkerLink& worker_;
  Resources& resources_;
  Snapshotter& snapshotter_;
  absl::node_hash_map<std::string, OwnedGraph> graphs_;
};

}  // namespace gpugraph
