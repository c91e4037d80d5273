// One label becomes one node.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "core/formats/dot_dump/dot_file.h"
#include "core/formats/dot_dump/label.h"
#include "core/model/regions.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::dump {

class NodeReader {
 public:
  // Fills in the name, kind and parameters of `node`, whose position must be set. Returns the names
  // of the graphs that are its bodies. The file must outlive this.
  std::vector<absl::string_view> Read(const DotFile::Node& source, v1::SnapshotNode& node);

  // The addresses that the nodes gave, which are not yet in them.
  const std::vector<AddressUse>& addresses() const { return addresses_; }

 private:
  struct KernelNames {
    std::string symbol;
    std::string function;
    std::string operation;
  };

  // Returns what to name the node after.
  absl::string_view ReadKernel(absl::string_view launch, v1::KernelParameters& kernel);
  void ReadEvent(v1::SnapshotNode& node);
  void ReadConditional(v1::SnapshotNode& node);

  Label label_;
  std::vector<AddressUse> addresses_;
  absl::flat_hash_map<absl::string_view, KernelNames> kernels_;
  absl::flat_hash_map<uint64_t, uint32_t> events_;
  uint32_t conditions_ = 0;
};

}  // namespace gpugraph::dump
