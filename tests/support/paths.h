// Where tests find programs and data, in a build tree and in a bundle alike.
#pragma once

#include <filesystem>
#include <string>

namespace gpugraph::test {

std::filesystem::path ProgramPath(const std::string& name);
// A file under examples/, such as "graphs/axpy.yaml".
std::filesystem::path ExamplePath(const std::string& name);
// A file under tests/data/.
std::filesystem::path DataPath(const std::string& name);

// A fresh directory that is removed with everything in it.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path Write(const std::string& name, const std::string& contents) const;

 private:
  std::filesystem::path path_;
};

}  // namespace gpugraph::test
