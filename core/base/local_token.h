// Where a daemon leaves the token with which its own user writes over loopback.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"

namespace gpugraph {

// Not $XDG_RUNTIME_DIR or $TMPDIR, on which a daemon and a client of one user often differ.
inline std::filesystem::path LocalTokenPath(int port) {
  const char* chosen = std::getenv("GPUGRAPH_TOKEN_DIR");
  const std::filesystem::path directory =
      chosen != nullptr && *chosen != '\0' ? chosen : absl::StrCat("/tmp/gpugraph-", geteuid());
  return directory / absl::StrCat(port, ".token");
}

// Anyone may have made a directory in /tmp first.
inline bool IsPrivateDirectory(const std::filesystem::path& path) {
  struct stat facts = {};
  return lstat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode) && facts.st_uid == geteuid() &&
         (facts.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

}  // namespace gpugraph
