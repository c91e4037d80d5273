// A trail for a program's graph: nodes that note, in memory that the collector reads, which node
// runs.
#pragma once

#include <vector>

#include "core/device/cuda/driver/driver.h"
#include "core/recording/journal/events.h"

namespace gpugraph::recorder {

// kNoMark if all are taken.
uint32_t TakeMark();
void ReturnMark(uint32_t mark);

// While this lives, the graph runs one node at a time, and before each it writes the node's index
// in `copy`, plus one, to `mark`. It ends by clearing the whole mark.
class Markers {
 public:
  Markers() = default;
  Markers(const Markers&) = delete;
  Markers& operator=(const Markers&) = delete;
  ~Markers() { Remove(); }

  // After a failure the graph is as it was.
  absl::Status Add(const GraphCopy& copy, uint32_t mark);
  void Remove();

 private:
  absl::Status AddToBody(const GraphCopy& copy, Handle body, const std::vector<uint32_t>& nodes,
                         bool top_level);
  absl::StatusOr<CUgraphNode> AddMarker(Handle body, CUgraphNode after, uint32_t value);

  CUdeviceptr address_ = 0;
  CUcontext context_ = nullptr;
  std::vector<CUgraphNode> added_;
};

}  // namespace gpugraph::recorder
