#include "client/recorder/probe/capsule/held_launch.h"

#include <sys/uio.h>

#include <map>
#include <mutex>
#include <set>
#include <thread>

#include "client/recorder/probe/capsule/kept_code.h"
#include "client/recorder/probe/captures.h"
#include "client/recorder/probe/graph_copy.h"
#include "client/recorder/probe/hooks.h"
#include "client/recorder/probe/instances.h"
#include "client/recorder/probe/report.h"

namespace gpugraph::recorder {
namespace {

// Work may itself be waiting for this thread, so no wait is for good.
constexpr uint64_t kStreamWaitNanos = 10'000'000'000;
constexpr uint64_t kOtherStreamsWaitNanos = 2'000'000'000;

struct Holding {
  std::atomic<bool> wanted = false;
  // From before a held launch until after it.
  std::mutex mutex;
  CUstream reader = nullptr;
};

// What other processes have lent to this one.
struct SharedMemory {
  std::mutex mutex;
  std::set<CUmemGenericAllocationHandle> handles;
  std::map<uint64_t, uint64_t> ends;
};

thread_local bool holds_launch = false;

LookAt::Answer Whereabouts(uint64_t address) {
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_RANGE_START_ADDR,
                                 CU_POINTER_ATTRIBUTE_RANGE_SIZE,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  uint64_t begin = 0;
  uint64_t size = 0;
  CUdevice device = 0;
  CUdevice own = 0;
  void* answers[] = {&begin, &size, &device};
  cuda::Driver().cuPointerGetAttributes(std::size(asked), asked, answers, address);
  cuda::Driver().cuCtxGetDevice(&own);
  const v1::MemoryKind memory = MemoryAt(address);
  return {memory, {begin, begin + size}, memory == v1::MEMORY_KIND_DEVICE && device != own};
}

CUresult AwaitEvent(absl::FunctionRef<CUresult(CUevent)> record, uint64_t nanos) {
  CUevent event = nullptr;
  CUresult result = cuda::Driver().cuEventCreate(&event, CU_EVENT_DISABLE_TIMING);
  if (result != CUDA_SUCCESS) return result;
  result = record(event);
  for (const uint64_t deadline = Nanos() + nanos; result == CUDA_SUCCESS;) {
    result = cuda::Driver().cuEventQuery(event);
    if (result != CUDA_ERROR_NOT_READY || Nanos() > deadline) break;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
    result = CUDA_SUCCESS;
  }
  cuda::Driver().cuEventDestroy(event);
  return result;
}

class Servant {
 public:
  // `launched` is the result of the launch, once that has been made.
  Servant(CUstream stream, CUresult launched) : stream_(stream), launched_(launched) {}

  Release::Then Serve() {
    const cuda::BesideCaptures beside;
    HoldLine line(LineSocket());
    while (const std::optional<HoldRequest> request = line.Receive<HoldRequest>()) {
      if (const auto* release = std::get_if<Release>(&*request)) return release->then;
      std::visit(native::Each{[](const Release& /*above*/) {},
                              [&](const auto& question) { line.Send(Answer(question)); }},
                 *request);
    }
    return Release::kHoldNoMore;
  }

 private:
  AwaitDevice::Answer Answer(const AwaitDevice& /*request*/) const {
    if (launched_ != CUDA_SUCCESS) return {.error = ErrorName(launched_), .refused = true};
    const CUresult result =
        AwaitEvent([&](CUevent event) { return cuda::Driver().cuEventRecord(event, stream_); },
                   kStreamWaitNanos);
    if (result == CUDA_ERROR_NOT_READY) return {};
    if (result != CUDA_SUCCESS) return {.error = ErrorName(result)};
    HoldOtherThreads(true);
    AwaitDevice::Answer answer{.ended = true, .others_run = true};
    CUcontext context = nullptr;
    cuda::Driver().cuCtxGetCurrent(&context);
    // From CUDA 12.5 on. It would ruin a capture.
    if (const auto record = cuda::Driver().cuCtxRecordEvent; record != nullptr && !AnyCapture()) {
      answer.others_run = AwaitEvent([&](CUevent event) { return record(context, event); },
                                     kOtherStreamsWaitNanos) != CUDA_SUCCESS;
    }
    auto& shared = TheOnly<SharedMemory>();
    const std::lock_guard lock(shared.mutex);
    for (const auto& [begin, end] : shared.ends) answer.shared.push_back({begin, end});
    return answer;
  }

  static FindCode::Answer Answer(const FindCode& request) {
    return CodeWith(native::FromHandle<CUfunction>(request.function));
  }

  static LookAt::Answer Answer(const LookAt& request) { return Whereabouts(request.address); }

  static ReadBytes::Answer Answer(const ReadBytes& request) {
    std::string bytes(request.size, '\0');
    const v1::MemoryKind memory = MemoryAt(request.address);
    bool read = true;
    if (memory == v1::MEMORY_KIND_HOST && MemoryAt(request.address + request.size - 1) == memory) {
      bytes.assign(native::FromHandle<const char*>(request.address), request.size);
    } else if (memory == v1::MEMORY_KIND_DEVICE) {
      CUstream& reader = TheOnly<Holding>().reader;
      if (reader == nullptr) cuda::Driver().cuStreamCreate(&reader, CU_STREAM_NON_BLOCKING);
      read = cuda::Driver().cuMemcpyDtoHAsync(bytes.data(), request.address, bytes.size(),
                                              reader) == CUDA_SUCCESS &&
             cuda::Driver().cuStreamSynchronize(reader) == CUDA_SUCCESS;
    } else {
      // It may have been freed, and this fails where a plain read would crash.
      const iovec to{bytes.data(), bytes.size()};
      const iovec from{native::FromHandle<void*>(request.address), bytes.size()};
      read = std::cmp_equal(process_vm_readv(getpid(), &to, 1, &from, 1, 0), bytes.size());
    }
    return {read ? std::move(bytes) : std::string()};
  }

  CUstream stream_;
  const CUresult launched_;
};

void LetGo(Release::Then then) {
  auto& holding = TheOnly<Holding>();
  HoldOtherThreads(false);
  if (then != Release::kHoldOthers && holding.wanted.exchange(false)) {
    WatchEveryCall(false);
    DropAllCode();
    if (holding.reader != nullptr) cuda::Driver().cuStreamDestroy(holding.reader);
  }
  holding.mutex.unlock();
}

template <typename Params>
void OnSharing(const DriverCall& call, const Params& p) {
  if (!call.ok() || !TheOnly<Holding>().wanted) return;
  auto& shared = TheOnly<SharedMemory>();
  const std::lock_guard lock(shared.mutex);
  if constexpr (requires { p.pdptr; }) {
    shared.ends[*p.pdptr] = Whereabouts(*p.pdptr).allocation.end;
  } else if constexpr (requires { p.dptr; }) {
    shared.ends.erase(p.dptr);
  } else if constexpr (requires { p.osHandle; }) {
    shared.handles.insert(*p.handle);
  } else if constexpr (requires { p.ptr, p.handle; }) {
    if (shared.handles.contains(p.handle)) shared.ends[p.ptr] = p.ptr + p.size;
  } else if constexpr (requires { p.ptr; }) {
    shared.ends.erase(shared.ends.lower_bound(p.ptr), shared.ends.lower_bound(p.ptr + p.size));
  } else {
    shared.handles.erase(p.handle);
  }
}

}  // namespace

void PrepareForCapsule() {
  if (ChosenModes().capsule_launch == 0) return;
  TheOnly<Holding>().wanted = true;
  WatchEveryCall(true);
  Warn(WatchModules(KeepCode, DropCode), "A capsule cannot have the kernels' code.");
}

void HoldBeforeLaunch(Handle instance, CUstream stream) {
  auto& holding = TheOnly<Holding>();
  const auto state = holding.wanted ? StateOf(instance) : nullptr;
  if (state == nullptr || ++state->launches_seen != ChosenModes().capsule_launch) return;
  holding.mutex.lock();
  Release::Then then = Release::kHoldNoMore;
  if (holding.wanted) Report(LaunchHeld{instance});
  if (holding.wanted && Reporting()) then = Servant(stream, CUDA_SUCCESS).Serve();
  holds_launch = then == Release::kHoldAfterLaunch;
  if (!holds_launch) LetGo(then);
}

void HoldAfterLaunch(const DriverCall& call, CUstream stream) {
  if (std::exchange(holds_launch, false)) LetGo(Servant(stream, call.result).Serve());
}

void HookSharedMemory() {
  GG_HOOK_LIKE(cuIpcOpenMemHandle, cuIpcOpenMemHandle_v2, kAfter | kOnDemand, OnSharing);
  GG_HOOK(cuIpcOpenMemHandle_v2, kAfter | kOnDemand, OnSharing);
  GG_HOOK(cuIpcCloseMemHandle, kAfter | kOnDemand, OnSharing);
  GG_HOOK(cuMemImportFromShareableHandle, kAfter | kOnDemand, OnSharing);
  GG_HOOK(cuMemMap, kAfter | kOnDemand, OnSharing);
  GG_HOOK(cuMemUnmap, kAfter | kOnDemand, OnSharing);
  GG_HOOK(cuMemRelease, kAfter | kOnDemand, OnSharing);
}

}  // namespace gpugraph::recorder
