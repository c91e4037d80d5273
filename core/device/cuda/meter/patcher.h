// Keeps every module of the process patched, as deeply as is wanted at the time.
#pragma once

#include <mutex>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "core/device/cuda/meter/sanitizer.h"
#include "core/native/touched.h"

namespace gpugraph::cuda::meter {

// Even an empty patch on each access makes a training step 17 times as slow, so patches are in
// place only while they are needed. Code is changed where it lies, so instances follow. But an
// instance keeps the register counts and entry points that its kernels had when it was made or last
// set.
enum class Depth : uint8_t {
  // An instance that is made now may have too few registers for any other depth.
  kNone,
  // Accesses, and the ends of threads.
  kAccesses,
  // Their beginnings too. That gives kernels new entry points, which unpatching frees, so there is
  // no way back from here.
  kEntries,
  // As kAccesses, with the instruction of each. It is slower, and a meter has it from its start.
  kInstructions,
};

class Patcher {
 public:
  Patcher(const sanitizer::Api& api, Depth depth) : api_(api), depth_(depth) {}

  // A module that cannot be patched runs as it is.
  absl::Status Add(const sanitizer::ModuleData& loaded);
  void Remove(CUmodule module);
  void Remove(CUcontext context);
  // No kernel may be running or queued, and no other thread inside the driver.
  absl::Status SetDepth(Depth depth);

  Depth depth() const { return depth_; }
  // Nothing for a kernel that is not patched.
  std::optional<CodeTraits> TraitsOf(const sanitizer::LaunchData& kernel);

 private:
  struct Module {
    CUcontext context = nullptr;
    // By the hash of a symbol.
    absl::flat_hash_map<size_t, CodeTraits> traits;
  };

  absl::Status Patch(CUmodule module);

  const sanitizer::Api& api_;
  std::atomic<Depth> depth_;
  // The API wants its calls one at a time.
  std::mutex patching_;
  // Never held during a call, as callbacks take it under the driver's own locks.
  std::mutex mutex_;
  absl::flat_hash_set<CUcontext> contexts_;
  absl::flat_hash_map<CUmodule, Module> modules_;
};

}  // namespace gpugraph::cuda::meter
