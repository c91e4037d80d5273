// Measures what the kernel nodes of a launch read and write, with the Sanitizer API.
#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "absl/synchronization/mutex.h"
#include "core/device/cuda/meter/sanitizer.h"
#include "core/native/touched.h"

namespace gpugraph::cuda {

// A process has at most one, until it ends, and CUPTI cannot be used beside it. Every module that
// is loaded after it starts is patched, which slows its kernels whether or not they are measured.
class AccessMeter {
 public:
  using OnCall = void (*)(uint32_t id, const sanitizer::CallData& call);

  // `on_call` hears of the driver's calls that WatchCall chooses.
  static absl::StatusOr<AccessMeter*> Start(OnCall on_call = nullptr);
  void WatchCall(uint32_t id, bool on);

  // One thread calls these around one launch in the current context. Both wait for the context.
  absl::Status Begin();
  absl::StatusOr<std::vector<MeasuredKernel>> End();

 private:
  struct Grid {
    CUgraphNode node = nullptr;
    uint64_t id = 0;
    native::Handle function = 0;
    native::Dim grid{};
    native::Dim block{};
  };

  explicit AccessMeter(OnCall on_call) : on_call_(on_call) {}

  static void Dispatch(void* self, sanitizer::Domain domain, uint32_t id, const void* data);
  void Patch(const sanitizer::ModuleData& loaded);
  void NoteLaunch(const sanitizer::NodeLaunchData& launch);
  absl::Status Check(int result, const char* call) const;

  const sanitizer::Api api_;
  const OnCall on_call_;
  void* subscriber_ = nullptr;

  absl::Mutex patch_mutex_;
  absl::flat_hash_set<CUcontext> patched_contexts_ ABSL_GUARDED_BY(patch_mutex_);

  // By the context's id, which no later context takes.
  absl::flat_hash_map<uint64_t, CUdeviceptr> tables_;
  absl::Mutex mutex_;
  // Between Begin and End.
  CUdeviceptr table_ ABSL_GUARDED_BY(mutex_) = 0;
  std::vector<Grid> grids_ ABSL_GUARDED_BY(mutex_);
};

}  // namespace gpugraph::cuda
