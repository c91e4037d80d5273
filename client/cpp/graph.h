// A graph on the server: launching it, changing it, and reading it back.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/cpp/conditional.h"
#include "client/cpp/edits.h"
#include "client/cpp/graph_link.h"
#include "client/cpp/handle.h"
#include "client/cpp/launch.h"

namespace gpugraph::client {

struct ProfileOptions {
  uint32_t launches = 20;
  // For all launches together; the server's 60 s if absent. It acts as a launch's does.
  std::optional<absl::Duration> timeout;
  bool include_timeline = false;
};

// Its const calls may be made from several threads at once.
class Graph : public Handle {
 public:
  // The newest revision that this handle has made or seen.
  uint64_t revision() const { return link_->revision(); }
  // The modules that its spec declared, with the compiler's warnings. Empty unless this handle
  // came from CreateGraph.
  const std::vector<v1::Module>& modules() const { return modules_; }

  // A launch instantiates when it must. These do that work ahead of time.
  absl::Status Instantiate() const { return Prepare(/*upload=*/false); }
  absl::Status Upload() const { return Prepare(/*upload=*/true); }

  absl::StatusOr<v1::LaunchResult> Launch(const LaunchOptions& options = {}) const;
  LaunchStream StreamLaunches() const { return LaunchStream(link_); }
  // Launches it and times each node. The second gives the whole reply, which can have the timeline.
  absl::StatusOr<v1::Profile> TimeLaunches(const ProfileOptions& options = {}) const;
  absl::StatusOr<v1::ProfileGraphResponse> Profile(const ProfileOptions& options = {}) const;
  // These read its latest profile, and launch nothing.
  absl::StatusOr<std::vector<v1::TimeGroup>> Times(v1::Grouping by = v1::GROUPING_LINE) const;
  absl::StatusOr<v1::Timeline> Timeline() const;

  // The result says whether the instance was updated in place, and if not, why.
  absl::StatusOr<v1::Update> Edit(const Edits& edits) const { return link_->Edit(edits); }
  // Batches of one edit.
  absl::StatusOr<v1::Update> AddNode(v1::Node node) const;
  absl::StatusOr<v1::Update> AddCondition(const std::string& name,
                                          uint32_t default_value = 0) const;
  absl::StatusOr<v1::Update> SetVariable(const std::string& name, const Number& value) const;
  absl::StatusOr<v1::Update> SetEnabled(const std::string& node, bool enabled) const;
  absl::StatusOr<v1::Update> Bind(const std::string& name, const std::string& buffer) const;

  // `node` comes from If, IfElse, While or Switch, and its condition is declared already.
  absl::StatusOr<Conditional> AddConditional(const v1::Node& node) const;
  absl::StatusOr<Conditional> OpenConditional(const std::string& node) const;

  // A second graph on the same buffers.
  absl::StatusOr<Graph> Clone(const std::string& id) const;

  // The graph as it is now.
  absl::StatusOr<v1::Graph> Info() const;
  // These wait for a snapshot of at least revision().
  absl::StatusOr<v1::Summary> Summary() const;
  absl::StatusOr<v1::Snapshot> Snapshot() const;
  absl::StatusOr<v1::SnapshotNode> Node(const std::string& node) const;
  absl::StatusOr<v1::CheckReport> Check() const;
  // What turns this graph into `after`, which is on the same server.
  absl::StatusOr<v1::Diff> Diff(const Graph& after, v1::Grouping by = {}) const;

 private:
  friend class Capsule;
  friend class Context;

  Graph(const std::shared_ptr<Session>& session, const v1::Graph& graph, Ownership ownership,
        std::vector<v1::Module> modules = {});

  absl::Status Prepare(bool upload) const;

  std::shared_ptr<GraphLink> link_;
  std::vector<v1::Module> modules_;
};

}  // namespace gpugraph::client
