// What a context offers its graphs: a device, buffers and modules.
#pragma once

#include <string>

#include "absl/container/node_hash_map.h"
#include "absl/status/statusor.h"
#include "gpugraph/v1/resources.pb.h"
#include "gpugraph/v1/snapshot.pb.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph {

struct Catalog {
  v1::Device device;
  absl::node_hash_map<std::string, v1::SnapshotBuffer> buffers;
  absl::node_hash_map<std::string, v1::Module> modules;
};

// Checks a buffer's declaration, and works out its size.
absl::StatusOr<v1::SnapshotBuffer> DescribeBuffer(const v1::BufferSpec& spec);
// Checks what can be checked of a module without a compiler.
absl::Status CheckModuleSpec(const v1::ModuleSpec& spec);
// Refuses a list of buffers or modules that declares a name twice.
absl::Status CheckNoRepeats(const v1::GraphSpec& spec);

// Refuses a feature that the device lacks, naming the version that has it.
absl::Status RequireFeature(const v1::Device& device, v1::Feature feature);

}  // namespace gpugraph
