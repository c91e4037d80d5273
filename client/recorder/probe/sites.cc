#include "client/recorder/probe/sites.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <filesystem>
#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "client/recorder/probe/report.h"

namespace gpugraph::recorder {
namespace {

constexpr size_t kMaxSites = 100'000;
// Enough to get out of the probe, CUPTI, the driver and a library such as cuDNN.
constexpr int kNativeDepth = 32;

struct Sites {
  std::mutex mutex;
  absl::flat_hash_map<std::string, SiteId> ids;
};

Frame NativeFrame(void* return_address) {
  Dl_info info{};
  link_map* object = nullptr;
  if (dladdr1(return_address, &info, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0) {
    return {};
  }
  std::error_code ignored;
  // The program itself has no name here. One byte back is within the call.
  return {
      std::filesystem::canonical(*object->l_name == 0 ? "/proc/self/exe" : object->l_name, ignored),
      native::ToHandle(return_address) - object->l_addr - 1};
}

SiteId Intern(const std::string& key, bool python, absl::FunctionRef<std::vector<Frame>()> frames) {
  auto& sites = TheOnly<Sites>();
  std::unique_lock lock(sites.mutex);
  if (const auto found = sites.ids.find(key); found != sites.ids.end()) return found->second;
  if (sites.ids.size() >= kMaxSites) return 0;
  lock.unlock();
  SiteSeen seen{0, python, frames()};
  lock.lock();
  const auto [entry, first] = sites.ids.try_emplace(key, sites.ids.size() + 1);
  seen.id = entry->second;
  if (first) Report(std::move(seen));
  return entry->second;
}

}  // namespace

SiteId CurrentSite(const std::optional<PythonPlace>& python) {
  if (python) {
    return Intern(absl::StrCat(python->frame.file, ":", python->frame.position), true,
                  [&] { return std::vector{python->frame}; });
  }
  void* stack[kNativeDepth];
  const int depth = backtrace(stack, kNativeDepth);
  return Intern({reinterpret_cast<const char*>(stack), depth * sizeof(void*)}, false, [&] {
    std::vector<Frame> frames(depth);
    std::transform(stack, stack + depth, frames.begin(), NativeFrame);
    return frames;
  });
}

}  // namespace gpugraph::recorder
