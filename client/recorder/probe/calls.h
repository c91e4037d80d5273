// The program's calls of the driver, from CUPTI or from the Sanitizer API, and who hears of each.
#pragma once

#include <cstdint>
#include <functional>

#include "core/device/cuda/driver/cupti.h"
#include "core/device/cuda/meter/meter.h"
#include "core/recording/journal/stream_events.h"

namespace gpugraph::recorder {

struct DriverCall {
  const char* name = nullptr;
  const void* params = nullptr;
  // Only after the call.
  CUresult result = CUDA_SUCCESS;
  // The thread's current one.
  CUcontext context = nullptr;

  bool ok() const { return result == CUDA_SUCCESS; }
  // The stream that the call means by `stream`, as calls without a suffix name it.
  CUstream Stream(CUstream stream) const;
  // The same, as the journal names it.
  Party StreamParty(CUstream stream) const;
};

// kOnDemand hooks cost nothing until WatchEveryCall turns them on.
enum When : uint8_t { kBefore = 1, kAfter = 2, kOnDemand = 4 };
using Hook = std::function<void(const DriverCall&)>;

// For a hook that serves several calls, whose parameters all start as `Params` does.
template <typename Params>
Hook Taking(void (*hook)(const DriverCall&, const Params&)) {
  return [hook](const DriverCall& call) { hook(call, *static_cast<const Params*>(call.params)); };
}

// All hooks are added before Subscribe. Calls that a hook makes are not seen.
void AddHook(uint32_t id, unsigned when, Hook hook);
// It hears of each watched call that fails, before that call's own hooks.
void AddFailureHook(Hook hook);

absl::Status Subscribe();
// Watching every call slows each by some microseconds, so it is on only while there is a reason.
void WatchEveryCall(bool on);
// They hear of each module that is loaded or unloaded from now on. It needs CUPTI.
using ModuleHook = void (*)(const CUpti_ModuleResourceData&);
absl::Status WatchModules(ModuleHook loaded, ModuleHook unloading);
// Meanwhile, a thread that is in no hook waits before any call that is watched.
void HoldOtherThreads(bool on);
// For the probe's own calls outside a hook.
void Unheard(absl::FunctionRef<void()> work);
// Null unless accesses are being measured.
cuda::AccessMeter* Meter();

bool IsHooked(uint32_t id);

std::string ErrorName(CUresult result);

}  // namespace gpugraph::recorder

// cuda.h makes each of these stand for its latest version, but programs call the first too.
#undef cuGraphInstantiate
#undef cuIpcOpenMemHandle
#undef cuMemcpy3DBatchAsync
#undef cuMemcpyBatchAsync
#undef cuStreamBatchMemOp
#undef cuStreamWaitValue32
#undef cuStreamWaitValue64
#undef cuStreamWriteValue32
#undef cuStreamWriteValue64

// Calls `hook(call, params)`. The parameters of `like` must start as those of `function` do.
#define GG_HOOK_LIKE(function, like, when, hook)                                 \
  AddHook(CUPTI_DRIVER_TRACE_CBID_##function, when, [](const DriverCall& call) { \
    hook(call, *static_cast<const like##_params*>(call.params));                 \
  })
#define GG_HOOK(function, when, hook)                                            \
  AddHook(CUPTI_DRIVER_TRACE_CBID_##function, when, [](const DriverCall& call) { \
    hook(call, *static_cast<const function##_params*>(call.params));             \
  })
// For functions that have a twin for per-thread default streams.
#define GG_HOOK_BLOCKING(function, when, hook) \
  GG_HOOK_LIKE(function, function, when, hook), GG_HOOK_LIKE(function##_ptds, function, when, hook)
#define GG_HOOK_STREAMS(function, when, hook) \
  GG_HOOK_LIKE(function, function, when, hook), GG_HOOK_LIKE(function##_ptsz, function, when, hook)
