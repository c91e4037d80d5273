// The CUDA driver's functions, and the one place where its results become statuses.
#pragma once

#include <cuda.h>

#include <utility>

#include "absl/status/status.h"
#include "core/base/error.h"
#include "core/device/cuda/driver/library.h"
#include "core/device/device.h"

namespace gpugraph::cuda {

// cuFuncGetParamInfo, which reading a graph back needs, came with CUDA 12.4.
inline constexpr int kOldestDriver = 12040;

struct DriverApi {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);

  GG_LIBRARY_FUNCTION(cuInit);
  GG_LIBRARY_FUNCTION(cuDriverGetVersion);
  GG_LIBRARY_FUNCTION(cuGetErrorName);
  GG_LIBRARY_FUNCTION(cuGetErrorString);
  GG_LIBRARY_FUNCTION(cuLogsDumpToMemory);

  GG_LIBRARY_FUNCTION(cuDeviceGet);
  GG_LIBRARY_FUNCTION(cuDeviceGetAttribute);
  GG_LIBRARY_FUNCTION(cuDeviceGetCount);
  GG_LIBRARY_FUNCTION(cuDeviceGetName);
  GG_LIBRARY_FUNCTION(cuDeviceGetPCIBusId);
  GG_LIBRARY_FUNCTION(cuDeviceGetUuid_v2);
  GG_LIBRARY_FUNCTION(cuDeviceTotalMem);
  GG_LIBRARY_FUNCTION(cuDeviceGetGraphMemAttribute);
  GG_LIBRARY_FUNCTION(cuDeviceGraphMemTrim);
  GG_LIBRARY_FUNCTION(cuDevicePrimaryCtxRetain);
  GG_LIBRARY_FUNCTION(cuCtxSetCurrent);
  GG_LIBRARY_FUNCTION(cuCtxGetCurrent);
  GG_LIBRARY_FUNCTION(cuCtxPushCurrent);
  GG_LIBRARY_FUNCTION(cuCtxPopCurrent);
  GG_LIBRARY_FUNCTION(cuCtxGetDevice);
  GG_LIBRARY_FUNCTION(cuCtxGetId);
  GG_LIBRARY_FUNCTION(cuCtxSynchronize);
  GG_LIBRARY_FUNCTION(cuCtxRecordEvent);
  // Their header is in a package of its own.
  CUresult (*StartProfiler)() = reinterpret_cast<CUresult (*)()>(Find(library, "cuProfilerStart"));
  CUresult (*StopProfiler)() = reinterpret_cast<CUresult (*)()>(Find(library, "cuProfilerStop"));

  GG_LIBRARY_FUNCTION(cuStreamCreate);
  GG_LIBRARY_FUNCTION(cuStreamDestroy);
  GG_LIBRARY_FUNCTION(cuStreamSynchronize);
  GG_LIBRARY_FUNCTION(cuStreamWaitEvent);
  GG_LIBRARY_FUNCTION(cuThreadExchangeStreamCaptureMode);
  GG_LIBRARY_FUNCTION(cuStreamGetCaptureInfo_v3);
  GG_LIBRARY_FUNCTION(cuEventCreate);
  GG_LIBRARY_FUNCTION(cuEventDestroy);
  GG_LIBRARY_FUNCTION(cuEventRecord);
  GG_LIBRARY_FUNCTION(cuEventQuery);
  // The first version, which every driver has.
  CUresult (*ElapsedTime)(float*, CUevent, CUevent) =
      reinterpret_cast<decltype(ElapsedTime)>(Find(library, "cuEventElapsedTime"));

  GG_LIBRARY_FUNCTION(cuMemAlloc);
  GG_LIBRARY_FUNCTION(cuMemFree);
  GG_LIBRARY_FUNCTION(cuMemAddressReserve);
  GG_LIBRARY_FUNCTION(cuMemAddressFree);
  GG_LIBRARY_FUNCTION(cuMemGetAllocationGranularity);
  GG_LIBRARY_FUNCTION(cuMemCreate);
  GG_LIBRARY_FUNCTION(cuMemRelease);
  GG_LIBRARY_FUNCTION(cuMemMap);
  GG_LIBRARY_FUNCTION(cuMemUnmap);
  GG_LIBRARY_FUNCTION(cuMemSetAccess);
  GG_LIBRARY_FUNCTION(cuMemHostAlloc);
  GG_LIBRARY_FUNCTION(cuMemFreeHost);
  GG_LIBRARY_FUNCTION(cuMemHostRegister);
  GG_LIBRARY_FUNCTION(cuMemHostGetDevicePointer);
  GG_LIBRARY_FUNCTION(cuPointerGetAttributes);
  GG_LIBRARY_FUNCTION(cuMemsetD8);
  GG_LIBRARY_FUNCTION(cuMemsetD8Async);
  GG_LIBRARY_FUNCTION(cuMemcpyHtoD);
  GG_LIBRARY_FUNCTION(cuMemcpyHtoDAsync);
  GG_LIBRARY_FUNCTION(cuMemcpyDtoH);
  GG_LIBRARY_FUNCTION(cuMemcpyDtoHAsync);
  GG_LIBRARY_FUNCTION(cuMemcpy3D);
  GG_LIBRARY_FUNCTION(cuArray3DCreate);
  GG_LIBRARY_FUNCTION(cuArray3DGetDescriptor);
  GG_LIBRARY_FUNCTION(cuArrayDestroy);

  GG_LIBRARY_FUNCTION(cuModuleLoadDataEx);
  GG_LIBRARY_FUNCTION(cuModuleUnload);
  GG_LIBRARY_FUNCTION(cuModuleGetFunction);
  GG_LIBRARY_FUNCTION(cuModuleGetGlobal);
  GG_LIBRARY_FUNCTION(cuModuleGetFunctionCount);
  GG_LIBRARY_FUNCTION(cuModuleEnumerateFunctions);
  GG_LIBRARY_FUNCTION(cuFuncGetName);
  GG_LIBRARY_FUNCTION(cuFuncGetParamInfo);
  GG_LIBRARY_FUNCTION(cuFuncGetModule);
  GG_LIBRARY_FUNCTION(cuLibraryGetModule);
  GG_LIBRARY_FUNCTION(cuKernelGetFunction);
  GG_LIBRARY_FUNCTION(cuKernelGetLibrary);
  GG_LIBRARY_FUNCTION(cuKernelGetName);
  GG_LIBRARY_FUNCTION(cuKernelGetParamInfo);
  GG_LIBRARY_FUNCTION(cuFuncGetAttribute);
  GG_LIBRARY_FUNCTION(cuFuncSetAttribute);

  GG_LIBRARY_FUNCTION(cuGraphCreate);
  GG_LIBRARY_FUNCTION(cuGraphDestroy);
  GG_LIBRARY_FUNCTION(cuGraphAddNode_v2);
  GG_LIBRARY_FUNCTION(cuGraphAddDependencies_v2);
  GG_LIBRARY_FUNCTION(cuGraphDestroyNode);
  GG_LIBRARY_FUNCTION(cuGraphNodeSetParams);
  GG_LIBRARY_FUNCTION(cuGraphKernelNodeSetAttribute);
  GG_LIBRARY_FUNCTION(cuGraphConditionalHandleCreate);

  GG_LIBRARY_FUNCTION(cuGraphGetNodes);
  GG_LIBRARY_FUNCTION(cuGraphGetRootNodes);
  GG_LIBRARY_FUNCTION(cuGraphGetEdges_v2);
  GG_LIBRARY_FUNCTION(cuGraphNodeGetType);
  GG_LIBRARY_FUNCTION(cuGraphNodeGetDependencies_v2);
  GG_LIBRARY_FUNCTION(cuGraphNodeGetDependentNodes_v2);
  GG_LIBRARY_FUNCTION(cuGraphKernelNodeGetParams);
  GG_LIBRARY_FUNCTION(cuGraphKernelNodeGetAttribute);
  GG_LIBRARY_FUNCTION(cuGraphMemcpyNodeGetParams);
  GG_LIBRARY_FUNCTION(cuGraphMemsetNodeGetParams);
  GG_LIBRARY_FUNCTION(cuGraphEventRecordNodeGetEvent);
  GG_LIBRARY_FUNCTION(cuGraphEventWaitNodeGetEvent);
  GG_LIBRARY_FUNCTION(cuGraphMemAllocNodeGetParams);
  GG_LIBRARY_FUNCTION(cuGraphMemFreeNodeGetParams);
  GG_LIBRARY_FUNCTION(cuGraphChildGraphNodeGetGraph);

  GG_LIBRARY_FUNCTION(cuGraphInstantiateWithParams);
  GG_LIBRARY_FUNCTION(cuGraphExecDestroy);
  GG_LIBRARY_FUNCTION(cuGraphExecNodeSetParams);
  GG_LIBRARY_FUNCTION(cuGraphExecUpdate);
  GG_LIBRARY_FUNCTION(cuGraphNodeSetEnabled);
  GG_LIBRARY_FUNCTION(cuGraphUpload);
  GG_LIBRARY_FUNCTION(cuGraphLaunch);
};

// Without a driver, `library` and every function are null.
const DriverApi& Driver();
// Such as 13000, or 0 if it cannot be read.
int DriverVersion();

// A failure names the call and the CUDA error, and carries the driver's own log line.
absl::Status Failure(CUresult result, const char* call);

inline absl::Status ToStatus(CUresult result, const char* call) {
  return result == CUDA_SUCCESS ? absl::OkStatus() : Failure(result, call);
}

// Drops what the driver has logged, after a failure that was expected.
void ForgetDriverLog();

// While it lives, this thread's calls do not ruin a capture that they have no part in.
class BesideCaptures {
 public:
  BesideCaptures() { Driver().cuThreadExchangeStreamCaptureMode(&other_); }
  BesideCaptures(const BesideCaptures&) = delete;
  BesideCaptures& operator=(const BesideCaptures&) = delete;
  ~BesideCaptures() { Driver().cuThreadExchangeStreamCaptureMode(&other_); }

 private:
  CUstreamCaptureMode other_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

// The move-only owner of a handle. It counts the handle's creation, and a release that succeeds.
template <typename Handle, auto kRelease>
class Owned {
 public:
  Owned() = default;
  explicit Owned(Handle handle) : handle_(handle) { ++ProcessObjectCounts().created; }
  Owned(Owned&& other) noexcept : handle_(std::exchange(other.handle_, {})) {}
  Owned& operator=(Owned other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Owned() {
    if (handle_ == Handle{} || (Driver().*kRelease)(handle_) != CUDA_SUCCESS) return;
    ++ProcessObjectCounts().released;
  }

  Handle get() const { return handle_; }
  // For a handle that the driver has taken over.
  void Disown() {
    handle_ = {};
    ++ProcessObjectCounts().released;
  }

 private:
  Handle handle_{};
};

}  // namespace gpugraph::cuda

// Calls a driver function, and gives its result as a status.
#define GG_CU(function, ...) \
  ::gpugraph::cuda::ToStatus(::gpugraph::cuda::Driver().function(__VA_ARGS__), #function)
#define GG_CU_OR_RETURN(function, ...) \
  GG_RETURN_IF_ERROR(                  \
      ::gpugraph::cuda::ToStatus(::gpugraph::cuda::Driver().function(__VA_ARGS__), #function))
