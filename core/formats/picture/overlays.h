// What is drawn over a graph's nodes and edges: races and buffers.
#pragma once

#include <cstdint>
#include <string>

#include "core/formats/picture/dot_writer.h"
#include "core/formats/picture/marks.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::picture {

// A line between the two nodes of each of the first few races.
std::string RaceStatements(const Marks& marks, const Drawing& drawing);

struct BufferOverlay {
  std::string statements;
  uint32_t buffers = 0;  // how many are drawn
};

// The buffers that the drawn nodes touch, up to a limit, with an arrow for each reader and writer.
BufferOverlay DrawBuffers(const v1::Snapshot& snapshot, const Drawing& drawing);

}  // namespace gpugraph::picture
