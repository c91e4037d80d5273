#include "tests/support/paths.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "core/base/program.h"

namespace gpugraph::test {

std::filesystem::path ProgramPath(const std::string& name) { return ProgramDirectory() / name; }

std::filesystem::path ExamplePath(const std::string& name) {
  return ProgramDirectory().parent_path() / "share/examples" / name;
}

std::filesystem::path DataPath(const std::string& name) {
  return ProgramDirectory().parent_path() / "share/data" / name;
}

TempDir::TempDir() {
  std::string pattern = std::filesystem::temp_directory_path() / "gpugraph-test-XXXXXX";
  EXPECT_NE(mkdtemp(pattern.data()), nullptr);
  path_ = pattern;
}

TempDir::~TempDir() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TempDir::Write(const std::string& name, const std::string& contents) const {
  std::ofstream(path_ / name, std::ios::binary) << contents;
  return path_ / name;
}

}  // namespace gpugraph::test
