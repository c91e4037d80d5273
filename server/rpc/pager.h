// Serves snapshots page by page, and keeps each for its readers while its graph moves on.
#pragma once

#include <cstdint>

#include "absl/container/flat_hash_map.h"
#include "absl/synchronization/mutex.h"
#include "core/snapshot/pages.h"
#include "server/channel/channel.h"
#include "server/records/graph_record.h"

namespace gpugraph {

// Thread-safe.
class Pager {
 public:
  void First(const GraphRecord::Copy& copy, const v1::GetSnapshotRequest& request,
             v1::GetSnapshotResponse& response);
  // ABORTED if the token's snapshot is no longer kept.
  absl::Status Next(const v1::GetSnapshotRequest& request, v1::GetSnapshotResponse& response);

 private:
  struct Kept {
    std::shared_ptr<const PackedSnapshot> snapshot;
    int readers = 0;
    SteadyClock::time_point last_read;
  };

  // `page` is the wire form of what comes before the items. Returns whether more pages follow.
  static bool Fill(const PackedSnapshot& snapshot, uint64_t serial, PageCursor cursor,
                   uint32_t page_size, std::string page, v1::GetSnapshotResponse& response);

  absl::Mutex mutex_;
  absl::flat_hash_map<uint64_t, Kept> kept_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace gpugraph
