#include "tests/bench/native.h"

#include "tests/bench/bench.h"

#ifdef GPUGRAPH_HAS_CUDA
#include "core/device/cuda/driver/driver.h"

namespace gpugraph::bench {

// What it makes lasts until the process ends.
std::function<void()> NativeLaunch(const v1::Device& device, int nodes) {
  setenv("CUDA_VISIBLE_DEVICES", device.uuid().c_str(), /*overwrite=*/1);
  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUstream stream = nullptr;
  CUgraph graph = nullptr;
  Must(GG_CU(cuInit, 0));
  Must(GG_CU(cuDevicePrimaryCtxRetain, &context, 0));
  Must(GG_CU(cuCtxSetCurrent, context));
  Must(GG_CU(cuModuleLoadDataEx, &module, kIdlePtx, 0, nullptr, nullptr));
  Must(GG_CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
  Must(GG_CU(cuGraphCreate, &graph, 0));

  uint32_t value = 0;
  void* arguments[] = {&value};
  CUgraphNodeParams params{.type = CU_GRAPH_NODE_TYPE_KERNEL};
  params.kernel = {nullptr, 1, 1, 1, 1, 1, 1, 0, arguments};
  Must(GG_CU(cuModuleGetFunction, &params.kernel.func, module, "idle"));
  CUgraphNode last = nullptr;
  for (int i = 0; i < nodes; ++i) {
    CUgraphNode before = last;
    Must(GG_CU(cuGraphAddNode_v2, &last, graph, &before, nullptr, i == 0 ? 0 : 1, &params));
  }
  CUgraphExec instance = nullptr;
  CUDA_GRAPH_INSTANTIATE_PARAMS options{};
  Must(GG_CU(cuGraphInstantiateWithParams, &instance, graph, &options));
  return [=] {
    Must(GG_CU(cuGraphLaunch, instance, stream));
    Must(GG_CU(cuStreamSynchronize, stream));
  };
}

}  // namespace gpugraph::bench
#else
std::function<void()> gpugraph::bench::NativeLaunch(const v1::Device& /*device*/, int /*nodes*/) {
  return [] { Must(absl::UnimplementedError("This build has no cuda device.")); };
}
#endif
