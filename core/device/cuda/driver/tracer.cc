#include "core/device/cuda/driver/tracer.h"

#include <utility>

#include "absl/synchronization/mutex.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/device/cuda/driver/cupti.h"

namespace gpugraph::cuda {
namespace {

constexpr CUpti_ActivityKind kTracedKinds[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET};
constexpr size_t kRecordBufferWords = 1 << 17;

// CUPTI's callbacks take no argument of ours, and may run on its own thread.
struct Collected {
  absl::Mutex mutex;
  std::vector<TracedRun> runs ABSL_GUARDED_BY(mutex);
  size_t dropped ABSL_GUARDED_BY(mutex) = 0;
};

Collected& TheCollected() {
  static auto* const collected = new Collected;
  return *collected;
}

void LendBuffer(uint8_t** buffer, size_t* size, size_t* max_records) {
  *buffer = reinterpret_cast<uint8_t*>(new uint64_t[kRecordBufferWords]);
  *size = kRecordBufferWords * sizeof(uint64_t);
  *max_records = 0;
}

// Later versions of each record only add fields at the end.
void CollectBuffer(CUcontext context, uint32_t stream, uint8_t* buffer, size_t /*size*/,
                   size_t valid) {
  Collected& collected = TheCollected();
  const absl::MutexLock lock(&collected.mutex);
  const auto add = [&](const auto* record, uint32_t grid_x) {
    collected.mutex.AssertHeld();
    if (record->graphNodeId == 0 || collected.runs.size() > kMaxTimedRuns) return;
    collected.runs.push_back(
        {static_cast<uint32_t>(record->graphNodeId), record->start, record->end, grid_x});
  };
  CUpti_Activity* record = nullptr;
  while (Cupti().cuptiActivityGetNextRecord(buffer, valid, &record) == CUPTI_SUCCESS) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
      const auto* kernel = reinterpret_cast<CUpti_ActivityKernel9*>(record);
      add(kernel, kernel->gridX);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
      add(reinterpret_cast<CUpti_ActivityMemcpy5*>(record), 0);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
      add(reinterpret_cast<CUpti_ActivityMemset4*>(record), 0);
    }
  }
  size_t dropped = 0;
  Cupti().cuptiActivityGetNumDroppedRecords(context, stream, &dropped);
  collected.dropped += dropped;
  delete[] reinterpret_cast<uint64_t*>(buffer);
}

}  // namespace

absl::StatusOr<std::unique_ptr<Tracer>> Tracer::Start() {
  if (Cupti().library == nullptr) {
    return absl::FailedPreconditionError(
        "Profiling needs CUPTI (libcupti.so.12 or later) on the server.");
  }
  GG_RETURN_IF_ERROR(CuptiStatus(Cupti().cuptiActivityRegisterCallbacks(LendBuffer, CollectBuffer),
                                 "cuptiActivityRegisterCallbacks"));
  std::unique_ptr<Tracer> tracer(new Tracer);
  GG_RETURN_IF_ERROR(tracer->SetTracing(true));
  return tracer;
}

absl::Status Tracer::SetTracing(bool on) {
  const auto set = on ? Cupti().cuptiActivityEnable : Cupti().cuptiActivityDisable;
  absl::Status status;
  for (const CUpti_ActivityKind kind : kTracedKinds) {
    status.Update(CuptiStatus(set(kind), on ? "cuptiActivityEnable" : "cuptiActivityDisable"));
  }
  return status;
}

Tracer::~Tracer() {
  SetTracing(false).IgnoreError();
  Take().IgnoreError();
  Cupti().cuptiFinalize();
}

absl::StatusOr<std::vector<TracedRun>> Tracer::Take() {
  GG_RETURN_IF_ERROR(CuptiStatus(Cupti().cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED),
                                 "cuptiActivityFlushAll"));
  Collected& collected = TheCollected();
  const absl::MutexLock lock(&collected.mutex);
  std::vector<TracedRun> runs = std::exchange(collected.runs, {});
  const size_t dropped = std::exchange(collected.dropped, 0);
  if (dropped == 0) return runs;
  return absl::ResourceExhaustedError(absl::StrCat("CUPTI had no room for ", Count(dropped, "run"),
                                                   " of one launch. Profile a shorter loop."));
}

}  // namespace gpugraph::cuda
