// Programs to save as capsules.
#include <cstdio>
#include <numeric>

#include "tests/client/recorder/stand_in/program/scenario.h"

namespace gpugraph::stand_in {

// `x` holds a pointer to more memory, and nothing leads to `y`.
GG_SCENARIO(two_graphs) {
  const CUdeviceptr more = NewBuffer();
  Ok(cuMemcpyHtoD(gpu.x + 8, &more, sizeof(more)));
  gpu.Run(Instantiate(gpu.Chain({1})));
  CUgraphExec second = Instantiate(gpu.Chain({10, 20}));
  for (int i = 0; i < 3; ++i) gpu.Run(second);
}

// It has no kernel, so the cpu device can run its capsule.
GG_SCENARIO(copies_alone) {
  std::vector<int> pageable(kBufferBytes / sizeof(int));
  std::iota(pageable.begin(), pageable.end(), 5);
  int* pinned = NewPinned();
  Ok(cuStreamBeginCapture(gpu.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  Ok(cuMemcpyHtoDAsync(gpu.x, pageable.data(), kBufferBytes, gpu.stream));
  Ok(cuMemcpyDtoDAsync(gpu.y, gpu.x + 4, 8, gpu.stream));
  Ok(cuMemsetD32Async(gpu.x, 9, 1, gpu.stream));
  Ok(cuMemcpyDtoHAsync(pinned, gpu.y, 8, gpu.stream));
  gpu.Run(Instantiate(EndCapture(gpu.stream)));
  std::printf("pinned %d\n", pinned[1]);
}

GG_SCENARIO(host_node) {
  Ok(cuStreamBeginCapture(gpu.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  GG_BLAME(Ok(cuLaunchHostFunc(gpu.stream, [](void* /*nothing*/) {}, nullptr)));
  gpu.Run(Instantiate(EndCapture(gpu.stream)));
}

GG_SCENARIO(third_launch_faults) {
  Ok(cuStreamBeginCapture(gpu.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  Ok(GG_LAUNCH(gpu.stream, gpu.fail, gpu.x, CUDA_SUCCESS));
  CUgraphExec instance = Instantiate(EndCapture(gpu.stream));
  gpu.Run(instance);
  gpu.Run(instance);
  Ok(cuStreamBeginCapture(gpu.stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  Ok(GG_LAUNCH(gpu.stream, gpu.fail, gpu.x, CUDA_ERROR_ILLEGAL_ADDRESS));
  CUgraphExecUpdateResultInfo outcome{};
  Ok(cuGraphExecUpdate(instance, EndCapture(gpu.stream), &outcome));
  gpu.Run(instance);
}

}  // namespace gpugraph::stand_in
