// A picture of a graph that reads on one screen, as input for Graphviz's `dot`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "gpugraph/v1/finding.pb.h"
#include "gpugraph/v1/profile.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

struct PictureOptions {
  bool fold = true;
  // Adds the buffers, joined to their readers and writers.
  bool buffers = false;
  // With it, the critical path is the one that was measured, not the one with the most nodes.
  std::optional<v1::Profile> profile;
};

struct Picture {
  std::string dot;
  // The nodes that are only counted, because `dot` could not lay them all out in seconds.
  uint64_t collapsed_nodes = 0;
};

// Marks the findings of `report`, and the critical path.
Picture DrawPicture(const v1::Snapshot& snapshot, const v1::CheckReport& report,
                    const PictureOptions& options = {});

}  // namespace gpugraph
