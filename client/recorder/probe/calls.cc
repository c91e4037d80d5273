#include "client/recorder/probe/calls.h"

#include <array>
#include <cerrno>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "absl/strings/match.h"
#include "client/recorder/probe/report.h"

namespace gpugraph::recorder {
namespace {

// Beyond this toolkit's, for the calls of a newer driver.
constexpr uint32_t kCallIds = CUPTI_DRIVER_TRACE_CBID_SIZE + 200;

struct Hooks {
  struct OfCall {
    std::vector<Hook> before;
    std::vector<Hook> after;
    bool always = false;
  };
  std::array<OfCall, kCallIds> calls;
  std::vector<Hook> on_failure;

  CUpti_SubscriberHandle cupti = nullptr;
  cuda::AccessMeter* meter = nullptr;
  std::mutex mutex;
  int reasons_to_watch_all = 0;
  ModuleHook on_loaded = nullptr;
  ModuleHook on_unloading = nullptr;

  void Watch(uint32_t id, bool on) const {
    if (meter != nullptr) return;  // it tells of every call
    cuda::Cupti().cuptiEnableCallback(on ? 1 : 0, cupti, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
};

thread_local bool inside_hook = false;
// The one thread that goes on, or 0.
std::atomic<uint32_t> holding_thread = 0;

// `result` is null before the call.
void DispatchCall(uint32_t id, const char* name, const void* params, const CUresult* result,
                  CUcontext context) {
  if (id >= kCallIds || !Reporting() || std::exchange(inside_hook, true)) return;
  const int saved_errno = errno;
  const DriverCall call{name, params, result == nullptr ? CUDA_SUCCESS : *result, context};
  while (result == nullptr && holding_thread != 0 && holding_thread != ThisThread() &&
         Reporting()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  const auto& hooks = TheOnly<Hooks>();
  try {
    if (!call.ok() && call.result != CUDA_ERROR_NOT_READY) {
      for (const Hook& hook : hooks.on_failure) hook(call);
    }
    const Hooks::OfCall& own = hooks.calls[id];
    for (const Hook& hook : result == nullptr ? own.before : own.after) hook(call);
  } catch (const std::bad_alloc&) {
    // What could not be reported makes all that follows untrue.
    StopReporting("Out of memory.");
  }
  errno = saved_errno;
  inside_hook = false;
}

void DispatchModule(CUpti_CallbackId id, const CUpti_ResourceData& resource) {
  if (!Reporting()) return;
  const auto& hooks = TheOnly<Hooks>();
  try {
    (id == CUPTI_CBID_RESOURCE_MODULE_LOADED ? hooks.on_loaded : hooks.on_unloading)(
        *static_cast<const CUpti_ModuleResourceData*>(resource.resourceDescriptor));
  } catch (const std::bad_alloc&) {
    StopReporting("Out of memory.");
  }
}

void OnCuptiCall(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                 const void* data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    return DispatchModule(id, *static_cast<const CUpti_ResourceData*>(data));
  }
  const auto& call = *static_cast<const CUpti_CallbackData*>(data);
  DispatchCall(id, call.functionName, call.functionParams,
               call.callbackSite == CUPTI_API_EXIT
                   ? static_cast<const CUresult*>(call.functionReturnValue)
                   : nullptr,
               call.context);
}

void OnSanitizerCall(uint32_t id, const cuda::sanitizer::CallData& call) {
  DispatchCall(id, call.name, call.params, call.is_exit != 0 ? call.result : nullptr, call.context);
}

absl::Status SubscribeToCupti(Hooks& hooks) {
  if (cuda::Cupti().library == nullptr) {
    return absl::FailedPreconditionError(
        "There is no CUPTI. Put the folder of libcupti.so.12 or later in LD_LIBRARY_PATH, or set "
        "CUDA_HOME.");
  }
  const CUptiResult result = cuda::Cupti().cuptiSubscribe(&hooks.cupti, OnCuptiCall, nullptr);
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED) {
    return absl::FailedPreconditionError("Another profiler holds CUPTI.");
  }
  return cuda::CuptiStatus(result, "cuptiSubscribe");
}

}  // namespace

CUstream DriverCall::Stream(CUstream stream) const {
  if (stream != nullptr) return stream;
  const bool per_thread = absl::EndsWith(name, "_ptsz") || absl::EndsWith(name, "_ptds");
  return per_thread ? CU_STREAM_PER_THREAD : CU_STREAM_LEGACY;
}

Party DriverCall::StreamParty(CUstream stream) const {
  stream = Stream(stream);
  if (stream == CU_STREAM_LEGACY) return {Party::kLegacyStream, 0, native::ToHandle(context)};
  // Real handles are even.
  return {Party::kStream,
          stream == CU_STREAM_PER_THREAD ? Handle{ThisThread()} << 1 | 1 : native::ToHandle(stream),
          native::ToHandle(context)};
}

void AddHook(uint32_t id, unsigned when, Hook hook) {
  Hooks::OfCall& hooks = TheOnly<Hooks>().calls[id];
  ((when & kBefore) != 0 ? hooks.before : hooks.after).push_back(std::move(hook));
  hooks.always |= (when & kOnDemand) == 0;
}

void AddFailureHook(Hook hook) { TheOnly<Hooks>().on_failure.push_back(std::move(hook)); }

absl::Status Subscribe() {
  if (cuda::DriverVersion() < cuda::kOldestDriver) {
    return absl::FailedPreconditionError("The driver is older than CUDA 12.4.");
  }
  auto& hooks = TheOnly<Hooks>();
  if (ChosenModes().accesses) {
    const auto meter = cuda::AccessMeter::Start(
        OnSanitizerCall,
        ChosenModes().thorough ? cuda::meter::Depth::kEntries : cuda::meter::Depth::kAccesses);
    Warn(meter.status(), "Accesses are not measured.");
    hooks.meter = meter.value_or(nullptr);
  }
  if (hooks.meter == nullptr) GG_RETURN_IF_ERROR(SubscribeToCupti(hooks));
  for (uint32_t id = 1; id < kCallIds; ++id) {
    if (hooks.calls[id].always) hooks.Watch(id, true);
  }
  return absl::OkStatus();
}

void WatchEveryCall(bool on) {
  auto& hooks = TheOnly<Hooks>();
  const std::lock_guard lock(hooks.mutex);
  hooks.reasons_to_watch_all += on ? 1 : -1;
  if (hooks.reasons_to_watch_all != (on ? 1 : 0)) return;
  for (uint32_t id = 1; id < kCallIds; ++id) {
    if (!hooks.calls[id].always) hooks.Watch(id, on);
  }
}

absl::Status WatchModules(ModuleHook loaded, ModuleHook unloading) {
  auto& hooks = TheOnly<Hooks>();
  hooks.on_loaded = loaded;
  hooks.on_unloading = unloading;
  for (const auto id :
       {CUPTI_CBID_RESOURCE_MODULE_LOADED, CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    GG_RETURN_IF_ERROR(cuda::CuptiStatus(
        cuda::Cupti().cuptiEnableCallback(1, hooks.cupti, CUPTI_CB_DOMAIN_RESOURCE, id),
        "cuptiEnableCallback"));
  }
  return absl::OkStatus();
}

void HoldOtherThreads(bool on) { holding_thread = on ? ThisThread() : 0; }

void Unheard(absl::FunctionRef<void()> work) {
  const bool before = std::exchange(inside_hook, true);
  work();
  inside_hook = before;
}

bool IsHooked(uint32_t id) {
  const Hooks::OfCall& hooks = TheOnly<Hooks>().calls[id];
  return !hooks.before.empty() || !hooks.after.empty();
}

cuda::AccessMeter* Meter() { return TheOnly<Hooks>().meter; }

std::string ErrorName(CUresult result) {
  const char* name = nullptr;
  cuda::Driver().cuGetErrorName(result, &name);
  return name == nullptr ? absl::StrCat("CUDA error ", result) : name;
}

}  // namespace gpugraph::recorder
