// A YAML or JSON document as a compact tree with line numbers, bounded in depth and size.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace gpugraph::graph_file {

struct YamlNode {
  // kPlain text may be a number. kBlock text follows a "|" or ">", and starts on the next line.
  enum Kind : uint8_t { kNull, kPlain, kQuoted, kBlock, kList, kMap };

  Kind kind = kNull;
  // The levels and values below it, with aliases expanded. Long text counts as several values.
  uint8_t height = 0;
  uint32_t weight = 1;
  uint32_t line = 0;
  std::string text;
  // A map's keys and values alternate. An alias shares the node of its anchor.
  std::vector<const YamlNode*> children;
};

// The root comes first.
using YamlTree = std::deque<YamlNode>;

absl::StatusOr<YamlTree> ParseYaml(absl::string_view saved, absl::string_view path,
                                   uint64_t max_aliased_values);

// "path:line: message".
std::string AtLine(absl::string_view path, uint32_t line, absl::string_view message);

}  // namespace gpugraph::graph_file
