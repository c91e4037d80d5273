// Finds the program's own frame in a native stack, from the symbols and line tables of its files.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "core/recording/journal/events.h"

struct Dwfl;
struct Dwfl_Module;

namespace gpugraph::recorder {

class Symbolizer {
 public:
  // The innermost frame that is neither CUDA's nor one that nvcc generated.
  v1::SourceLocation Resolve(const std::vector<Frame>& stack);

 private:
  struct Object {
    std::shared_ptr<Dwfl> session;
    Dwfl_Module* module = nullptr;
    absl::flat_hash_map<uint64_t, std::vector<v1::SourceLocation>> known;
  };

  // The function at an address, after those that are inlined there.
  const std::vector<v1::SourceLocation>& Expand(const Frame& frame);

  absl::flat_hash_map<std::string, Object> objects_;
};

}  // namespace gpugraph::recorder
