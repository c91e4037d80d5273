// A recorded graph as a snapshot, which holds no address or handle.
#pragma once

#include "core/recording/history/recorded_graph.h"

namespace gpugraph::recorder {

// What a snapshot's names stand for.
struct SnapshotAddresses {
  // By the start of their allocation. Graph memory has none.
  absl::flat_hash_map<uint64_t, std::string> buffers;
  absl::flat_hash_map<std::string, Handle> conditions;
};

// Without its observations and its time, so that equal graphs give equal snapshots.
v1::Snapshot ToSnapshot(const RecordedGraph& graph, Places& places,
                        SnapshotAddresses* addresses = nullptr);

}  // namespace gpugraph::recorder
