// Nodes and blocks in a few words, for outlines and pictures. Users' names are not yet escaped.
#pragma once

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "core/analysis/fold/fold.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph {

// The snapshot must outlive this.
class NodeText {
 public:
  explicit NodeText(const v1::Snapshot& snapshot);

  // "axpy(2, x, y)", "copy 36 B from next to u", "while moving".
  std::string Action(const v1::SnapshotNode& node) const;
  // "x", "x[2:6]", "alpha=2".
  std::string Argument(const v1::ArgumentValue& argument) const;
  // Null if there is none.
  const v1::SnapshotBuffer* Buffer(absl::string_view name) const;

 private:
  // `bytes` is 0 if it is not known.
  std::string Place(const v1::MemoryRef& memory, uint64_t bytes) const;
  std::string Call(const v1::KernelParameters& kernel) const;
  std::string Copy(const v1::MemcpyParameters& copy) const;
  std::string Fill(const v1::MemsetParameters& memset) const;

  absl::flat_hash_map<absl::string_view, const v1::SnapshotBuffer*> buffers_;
};

// "<<<4, 256>>>", with shared memory if there is any. Empty for a node without a known launch size.
std::string LaunchText(const v1::SnapshotNode& node);
// "then", "else" or "case 2". Empty for the only body of a child or a loop.
std::string BodyName(const v1::SnapshotNode& container, int body);
// "programmatic, from port programmatic". Empty for an ordinary edge.
std::string EdgeDataText(const v1::Edge& edge);
// "43 nodes x 4", with ", in parallel" if they are.
std::string RepeatText(const Block& block);
// An enum's name without its prefix: "host to device" for COPY_DIRECTION_HOST_TO_DEVICE.
std::string EnumWords(absl::string_view name, absl::string_view prefix);

}  // namespace gpugraph
