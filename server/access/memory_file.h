// Text that only this process holds, for libraries that want a path.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>

#include <string>

#include "absl/strings/str_cat.h"
#include "core/base/descriptor.h"
#include "core/base/file.h"

namespace gpugraph {

class MemoryFile {
 public:
  std::string path() const { return absl::StrCat("/proc/self/fd/", file_.get()); }
  absl::Status Write(absl::string_view text) { return WriteFile(path(), text); }
  // In one step, its path leads to the text of `other`.
  void Become(const MemoryFile& other) { dup3(other.file_.get(), file_.get(), O_CLOEXEC); }

 private:
  Descriptor file_{memfd_create("gpugraph-tls", MFD_CLOEXEC)};
};

}  // namespace gpugraph
