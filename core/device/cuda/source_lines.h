// The line of the user's source that each instruction of a cubin was compiled from.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace gpugraph::cuda {

class SourceLines {
 public:
  // Code that was inlined from another file than `file` has the line that called it.
  SourceLines(std::string cubin, const std::string& file);

  // 0 if it is not known.
  uint32_t LineOf(const std::string& symbol, uint64_t offset) const;

 private:
  // A section's index makes the high half of an address.
  std::map<std::string, uint64_t> starts_;
  std::map<uint64_t, uint32_t> lines_;
};

}  // namespace gpugraph::cuda
