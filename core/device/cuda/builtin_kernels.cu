// The GPU's entry points to the built-in kernels.
#include "core/device/builtin_kernels.h"

namespace gpugraph::builtin {

struct GpuThread {
  __device__ static uint32_t rank() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  __device__ static uint32_t size() { return blockDim.x * blockDim.y * blockDim.z; }
  __device__ static uint64_t block() {
    return (uint64_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  __device__ static uint64_t blocks() { return uint64_t{gridDim.x} * gridDim.y * gridDim.z; }
  __device__ static bool first_block() { return block() == 0; }
  __device__ static uint64_t index() { return block() * size() + rank(); }
  __device__ static uint64_t count() { return blocks() * size(); }
  __device__ static void Sync() { __syncthreads(); }

  __device__ static void* SharedLanes() {
    __shared__ uint64_t lanes[kLanes];
    return lanes;
  }
  template <typename T>
  __device__ static T* Lanes() {
    return static_cast<T*>(SharedLanes());
  }

  __device__ static void SetCondition(uint64_t condition, uint32_t value) {
    cudaGraphSetConditional(condition, value);
  }

  __device__ static uint64_t Nanos() {
    uint64_t nanos = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(nanos));
    return nanos;
  }
  __device__ static void Sleep(uint64_t microseconds) {
    const uint64_t end = Nanos() + microseconds * 1000;
    while (Nanos() < end) continue;
  }
};

template <typename Operation>
__device__ void Enter(const Call& call) {
#if __CUDA_ARCH__ >= 900
  // Makes a programmatic edge into a built-in kernel safe. Without one it returns at once.
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
  GpuThread thread;
  Run<Operation>(call, thread);
}

}  // namespace gpugraph::builtin

#define GG_ENTRY_POINT(name, Operation)                                                    \
  extern "C" __global__ void __launch_bounds__(1024)                                       \
      gpugraph_##name(uint64_t a, uint64_t b, uint64_t c, uint64_t count, uint64_t type) { \
    gpugraph::builtin::Enter<gpugraph::builtin::Operation>({{a, b, c}, count, type});      \
  }
GG_BUILTIN_KERNELS(GG_ENTRY_POINT)
