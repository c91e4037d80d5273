#include "client/recorder/probe/capsule/kept_code.h"

#include <map>
#include <mutex>
#include <optional>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/match.h"
#include "client/recorder/probe/calls.h"
#include "client/recorder/probe/hooks.h"
#include "client/recorder/probe/report.h"
#include "core/device/cuda/driver/cubin.h"
#include "core/device/cuda/driver/node_reader.h"

namespace gpugraph::recorder {
namespace {

struct Image {
  bool Has(absl::string_view symbol) {
    if (!functions) {
      const std::vector<absl::string_view> names = cuda::Cubin(cubin).Functions();
      functions.emplace(names.begin(), names.end());
    }
    return functions->contains(symbol);
  }

  std::string cubin;
  // Null if no call has told.
  CUmodule module = nullptr;
  bool sent = false;
  std::optional<absl::flat_hash_set<absl::string_view>> functions;
};

struct KeptCode {
  std::mutex mutex;
  // By CUPTI's id, which rises.
  std::map<uint32_t, Image> images;
  bool dropped = false;
};

// CUPTI does not say which module an image is, and compilers such as Triton give many kernels one
// name. But an image loads within a call that names its module.
thread_local std::vector<uint32_t> loaded_in_call;

CUmodule ModuleOf(CUfunction function) {
  CUmodule module = nullptr;
  if (cuda::Driver().cuFuncGetModule(&module, function) != CUDA_SUCCESS &&
      cuda::Driver().cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(function)) ==
          CUDA_SUCCESS) {
    cuda::Driver().cuFuncGetModule(&module, function);
  }
  return module;
}

template <typename Params>
void AfterLoadingCall(const DriverCall& call, const Params& p) {
  if (loaded_in_call.empty() || !call.ok()) return;
  CUmodule module = nullptr;
  if constexpr (requires { p.module; }) module = *p.module;
  if constexpr (requires { p.pMod; }) module = *p.pMod;
  if constexpr (requires { p.pFunc; }) module = ModuleOf(*p.pFunc);
  if constexpr (requires { p.f; }) module = ModuleOf(p.f);
  auto& kept = TheOnly<KeptCode>();
  const std::lock_guard lock(kept.mutex);
  for (const uint32_t id : std::exchange(loaded_in_call, {})) {
    if (const auto found = kept.images.find(id); found != kept.images.end()) {
      found->second.module = module;
    }
  }
}

template <typename Params>
void BeforeLoadingCall(const DriverCall& /*call*/, const Params& /*params*/) {
  loaded_in_call.clear();
}

}  // namespace

void KeepCode(const CUpti_ModuleResourceData& module) {
  auto& kept = TheOnly<KeptCode>();
  const std::lock_guard lock(kept.mutex);
  if (kept.dropped || module.pCubin == nullptr) return;
  (kept.images[module.moduleId] = {}).cubin.assign(module.pCubin, module.cubinSize);
  loaded_in_call.push_back(module.moduleId);
}

void DropCode(const CUpti_ModuleResourceData& module) {
  const std::lock_guard lock(TheOnly<KeptCode>().mutex);
  TheOnly<KeptCode>().images.erase(module.moduleId);
}

void DropAllCode() {
  const std::lock_guard lock(TheOnly<KeptCode>().mutex);
  TheOnly<KeptCode>().images.clear();
  TheOnly<KeptCode>().dropped = true;
}

FindCode::Answer CodeWith(CUfunction function) {
  const std::string symbol = cuda::SymbolOf(function);
  CUmodule module = ModuleOf(function);
  auto& kept = TheOnly<KeptCode>();
  std::unique_lock lock(kept.mutex);
  Image* chosen = nullptr;
  FindCode::Answer answer{.certain = true};
  for (auto& [id, image] : kept.images) {
    const bool known = image.module != nullptr && image.module == module;
    if (!image.Has(symbol) || (!known && image.module != nullptr)) continue;
    // C++ gives one name only to copies of one function.
    answer.certain =
        known || (answer.certain && (chosen == nullptr || absl::StartsWith(symbol, "_Z") ||
                                     chosen->cubin == image.cubin));
    chosen = &image;
    answer.image = uint64_t{id} + 1;
    if (known) break;
  }
  if (chosen == nullptr || std::exchange(chosen->sent, true)) return answer;
  answer.cubin = chosen->cubin;
  lock.unlock();  // the driver may load more when it is asked
  const cuda::Cubin cubin(answer.cubin);
  answer.architecture = cubin.architecture();
  for (const absl::string_view name : cubin.PlainVariables()) {
    const std::string variable(name);
    CUdeviceptr address = 0;
    size_t size = 0;
    if (cuda::Driver().cuModuleGetGlobal(&address, &size, module, variable.c_str()) ==
        CUDA_SUCCESS) {
      answer.variables.push_back({variable, address, size});
    }
  }
  return answer;
}

#define GG_HOOK_LOADING(hook, function)                   \
  hook(function, kBefore | kOnDemand, BeforeLoadingCall), \
      hook(function, kAfter | kOnDemand, AfterLoadingCall)

void HookCode() {
  GG_HOOK_LOADING(GG_HOOK, cuModuleLoad);
  GG_HOOK_LOADING(GG_HOOK, cuModuleLoadData);
  GG_HOOK_LOADING(GG_HOOK, cuModuleLoadDataEx);
  GG_HOOK_LOADING(GG_HOOK, cuModuleLoadFatBinary);
  GG_HOOK_LOADING(GG_HOOK, cuLibraryGetModule);
  GG_HOOK_LOADING(GG_HOOK, cuKernelGetFunction);
  GG_HOOK_LOADING(GG_HOOK_STREAMS, cuLaunchKernel);
  GG_HOOK_LOADING(GG_HOOK_STREAMS, cuLaunchKernelEx);
}

}  // namespace gpugraph::recorder
