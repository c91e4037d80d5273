#include "core/device/cuda/driver/library.h"

#include <cstdlib>

#include "absl/strings/str_cat.h"

namespace gpugraph::cuda {

std::string ToolkitFolder() {
  const char* home = std::getenv("CUDA_HOME");
  return home == nullptr ? "/usr/local/cuda" : home;
}

void* OpenToolkitLibrary(const std::string& name, int driver_major) {
  constexpr int kOldestMajor = 12;
  const std::string toolkit = ToolkitFolder();
  for (int major = driver_major; major >= kOldestMajor; --major) {
    for (const std::string& folder : {std::string(), toolkit + "/lib64/", toolkit + "/lib/",
                                      toolkit + "/extras/CUPTI/lib64/"}) {
      const std::string path = absl::StrCat(folder, "lib", name, ".so.", major);
      if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;
    }
  }
  return nullptr;
}

std::filesystem::path FolderOf(const void* function) {
  Dl_info info{};
  if (dladdr(function, &info) == 0) return {};
  return std::filesystem::path(info.dli_fname).parent_path();
}

}  // namespace gpugraph::cuda
