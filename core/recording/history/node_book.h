// The nodes of graphs that are being captured or built, and what went wrong in their captures.
#pragma once

#include <optional>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

class NodeBook {
 public:
  NodeBook(const ProgramMemory& memory, Binder& binder, Places& places)
      : memory_(memory), binder_(binder), places_(places) {}

  void Note(NodeMade made);
  void Note(const NodeCloned& cloned);
  void Note(const NodesDestroyed& destroyed);
  void Note(const CaptureBegan& began);
  void Note(RanOutside ran);
  // These return the record of a capture that has failed, once.
  std::optional<RecordedGraph> Note(const CaptureRuined& ruined);
  std::optional<RecordedGraph> Note(const CaptureEnded& ended);

  // The nodes of `copy`, with what is known of their making, and the findings of their captures.
  // False if `copy` is no graph.
  bool Fill(GraphCopy copy, RecordedGraph& graph);

 private:
  struct Outside {
    BoundWork work;
    SiteId site = 0;
    size_t nodes_before = 0;
  };
  struct Capture {
    CaptureBegan began;
    uint64_t first_ticket = 0;
    bool ruined = false;
    std::vector<Handle> nodes;
    std::vector<Outside> outside;
  };

  void BlameNodes(const Capture& capture, const Outside& outside);
  v1::Finding UnjoinedFinding(const CaptureEnded& ended);
  void AddMissedFindings(Handle handle, RecordedGraph& graph);

  const ProgramMemory& memory_;
  Binder& binder_;
  Places& places_;
  absl::node_hash_map<Handle, MadeNode> nodes_;
  absl::flat_hash_map<uint64_t, Capture> captures_;
  // The last capture that ended with no nodes, and the first work that ran outside it.
  std::optional<std::pair<Handle, MissedWork>> empty_capture_;
};

}  // namespace gpugraph::recorder
