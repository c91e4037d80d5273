// The part of the Sanitizer API that gpugraph uses. Many toolkits lack its headers, so it is
// declared here; each struct stops after the last member that is read.
#pragma once

#include <cuda.h>

#include <cstdint>

#include "absl/status/status.h"
#include "core/device/cuda/driver/library.h"

namespace gpugraph::cuda::sanitizer {

enum Domain : uint32_t {
  kDriverDomain = 1,
  kResourceDomain = 3,
  kLaunchDomain = 5,
  kGraphsDomain = 10
};
inline constexpr uint32_t kContextEnding = 4;
inline constexpr uint32_t kModuleLoaded = 9;
inline constexpr uint32_t kModuleUnloading = 10;
inline constexpr uint32_t kLaunchBegin = 1;
inline constexpr uint32_t kNodeLaunchBegin = 4;

enum Instruction : uint32_t {
  kThreadBegin = 1,
  kThreadEnd = 2,
  kGlobalAccess = 3,
  kAsyncCopy = 14,
  kBulkLoad = 30,
  kBulkStore = 35,
  kBulkReduction = 37
};

// The ids of the driver's calls, and the structs of their parameters, are CUPTI's.
struct CallData {
  uint32_t is_exit;
  const char* name;
  const void* params;
  const CUresult* result;
  const char* symbol;
  CUcontext context;
};

struct ContextData {
  CUcontext context;
};

struct ModuleData {
  CUcontext context;
  CUmodule module;
  size_t cubin_size;
  const char* cubin;
};

struct LaunchData {
  CUcontext context;
  CUstream stream;
  void* stream_handle;
  CUmodule module;
  CUfunction function;
  const char* name;
  uint32_t dimensions[9];
  // Grids are numbered through their context. A node keeps its id from launch to launch.
  uint64_t grid_id;
  void* launch_handle;
};

struct NodeLaunchData {
  CUgraphExec instance;
  uint32_t launch_id;
  CUgraphNode node;
  CUgraphNodeType type;
  LaunchData kernel;
};

using Callback = void (*)(void* user, Domain domain, uint32_t id, const void* data);

// libsanitizer-public.so, from the loader's path or the toolkit's folder. Null if there is none.
void* OpenLibrary();

// Each function returns 0 for success.
struct Api {
  void* library = OpenLibrary();

  template <typename... Parameters>
  struct Function {
    Function(void* from, const char* name)
        : call(reinterpret_cast<decltype(call)>(Find(from, name))) {}
    int operator()(Parameters... arguments) const { return call(arguments...); }
    int (*call)(Parameters...);
  };

  Function<int, const char**> ResultString{library, "sanitizerGetResultString"};
  Function<void**, Callback, void*> Subscribe{library, "sanitizerSubscribe"};
  Function<uint32_t, void*, Domain, uint32_t> EnableCallback{library, "sanitizerEnableCallback"};
  Function<uint32_t, void*, Domain> EnableDomain{library, "sanitizerEnableDomain"};
  Function<const void*, CUcontext> AddPatches{library, "sanitizerAddPatches"};
  Function<Instruction, CUmodule, const char*> PatchInstructions{library,
                                                                 "sanitizerPatchInstructions"};
  Function<CUmodule, const char*, uint64_t*, uint64_t*> FunctionCode{
      library, "sanitizerGetFunctionPcAndSize"};
  Function<CUmodule> PatchModule{library, "sanitizerPatchModule"};
  Function<CUmodule> UnpatchModule{library, "sanitizerUnpatchModule"};
  Function<void*, CUfunction, void*, const void*> SetLaunchData{library,
                                                                "sanitizerSetLaunchCallbackData"};

  absl::Status Check(int result, const char* call) const;
};

}  // namespace gpugraph::cuda::sanitizer
