// Where the running program is, which is where its sibling programs are.
#pragma once

#include <filesystem>

namespace gpugraph {

inline std::filesystem::path ProgramDirectory() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

}  // namespace gpugraph
