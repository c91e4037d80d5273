// Graph files: YAML or JSON that describes a graph. docs/graph-files.md gives the format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph {

inline constexpr size_t kMaxGraphFileBytes = 64 << 20;

// These may be lowered, but not raised.
struct GraphFileLimits {
  uint64_t bytes = kMaxGraphFileBytes;
  // The values that aliases stand for, all together.
  uint64_t aliased_values = 4'000'000;
};

// The spec that a file describes, and where in the file each part of it stands.
struct GraphFile {
  // The line of a field such as "graph.nodes[2].kernel.args[1]", with or without "graph.", or
  // else of the nearest field around it. 0 if there is none.
  uint32_t LineOf(absl::string_view field) const;
  // Puts "path:line: " in front of a failure that blames a field of `spec`. Others pass unchanged.
  absl::Status Locate(const absl::Status& status) const;

  v1::GraphSpec spec;
  std::string path;
  // Omits a field that is on the same line as the one around it.
  absl::flat_hash_map<std::string, uint32_t> field_lines;
};

// These check the file's form only, and their errors start with "path:line: ". Whether the graph
// makes sense is for the planner to say.
absl::StatusOr<GraphFile> ReadGraphFile(const std::filesystem::path& path);
// `path` is for messages, the graph's default name, and finding modules' files.
absl::StatusOr<GraphFile> ParseGraphFile(absl::string_view text, const std::filesystem::path& path,
                                         const GraphFileLimits& limits = {});

}  // namespace gpugraph
