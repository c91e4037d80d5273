#include "tests/bench/native.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "core/base/descriptor.h"
#include "tests/bench/bench.h"

#ifdef GPUGRAPH_HAS_CUDA
#include "core/device/cuda/driver/driver.h"
#endif

namespace gpugraph::bench {

NativeTally& MapTally(const std::string& path) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  Must(absl::ErrnoToStatus(posix_fallocate(file.get(), 0, sizeof(NativeTally)), path));
  return *static_cast<NativeTally*>(
      mmap(nullptr, sizeof(NativeTally), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0));
}

#ifdef GPUGRAPH_HAS_CUDA
namespace {

// It lasts until the process ends.
struct NativeGpu {
  explicit NativeGpu(const std::string& uuid) {
    // Only while the driver starts, as programs that other benchmarks run would inherit it.
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    const std::optional<std::string> before =
        visible == nullptr ? std::nullopt : std::optional<std::string>(visible);
    setenv("CUDA_VISIBLE_DEVICES", uuid.c_str(), /*overwrite=*/1);
    CUcontext context = nullptr;
    open_us = Microseconds([&] {
      Must(GG_CU(cuInit, 0));
      Must(GG_CU(cuDevicePrimaryCtxRetain, &context, 0));
    });
    before ? setenv("CUDA_VISIBLE_DEVICES", before->c_str(), 1) : unsetenv("CUDA_VISIBLE_DEVICES");
    CUmodule module = nullptr;
    Must(GG_CU(cuCtxSetCurrent, context));
    Must(GG_CU(cuModuleLoadDataEx, &module, kIdlePtx, 0, nullptr, nullptr));
    Must(GG_CU(cuModuleGetFunction, &idle, module, "idle"));
    Must(GG_CU(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING));
  }

  CUfunction idle = nullptr;
  CUstream stream = nullptr;
  double open_us = 0;
};

const NativeGpu& TheGpu(const std::string& uuid = "") {
  static const NativeGpu gpu(uuid);
  return gpu;
}

}  // namespace

NativeChain::NativeChain(const v1::Device& device, int nodes, int width) {
  uint32_t value = 0;
  void* arguments[] = {&value};
  CUgraphNodeParams params{.type = CU_GRAPH_NODE_TYPE_KERNEL};
  params.kernel = {TheGpu(device.uuid()).idle, 1, 1, 1, 1, 1, 1, 0, arguments};
  CUgraph graph = nullptr;
  Must(GG_CU(cuGraphCreate, &graph, 0));
  graph_ = graph;
  std::vector<CUgraphNode> last(width);
  for (int i = 0; i < nodes; ++i) {
    CUgraphNode before = last[i % width];
    Must(GG_CU(cuGraphAddNode_v2, &last[i % width], graph, &before, nullptr, i < width ? 0 : 1,
               &params));
  }
}

NativeChain::~NativeChain() {
  if (instance_ != nullptr) cuda::Driver().cuGraphExecDestroy(static_cast<CUgraphExec>(instance_));
  cuda::Driver().cuGraphDestroy(static_cast<CUgraph>(graph_));
}

void NativeChain::Instantiate() {
  CUgraphExec instance = nullptr;
  CUDA_GRAPH_INSTANTIATE_PARAMS options{};
  Must(GG_CU(cuGraphInstantiateWithParams, &instance, static_cast<CUgraph>(graph_), &options));
  instance_ = instance;
}

void NativeChain::Launch(uint32_t repeat) {
  if (instance_ == nullptr) Instantiate();
  CUstream stream = TheGpu().stream;
  for (uint32_t i = 0; i < repeat; ++i) {
    Must(GG_CU(cuGraphLaunch, static_cast<CUgraphExec>(instance_), stream));
  }
  Must(GG_CU(cuStreamSynchronize, stream));
}

void NativeChain::DumpVerbosely(const std::string& path) {
  auto* dump = reinterpret_cast<decltype(&cuGraphDebugDotPrint)>(
      cuda::Find(cuda::Driver().library, "cuGraphDebugDotPrint"));
  Must(cuda::ToStatus(
      dump(static_cast<CUgraph>(graph_), path.c_str(), CU_GRAPH_DEBUG_DOT_FLAGS_VERBOSE),
      "cuGraphDebugDotPrint"));
}

double CopyToDevice(const v1::Device& device, const std::string& path) {
  TheGpu(device.uuid());
  const size_t size = std::filesystem::file_size(path);
  std::vector<char> piece(64 << 20);
  CUdeviceptr memory = 0;
  const double took = Microseconds([&] {
    Must(GG_CU(cuMemAlloc, &memory, size));
    std::ifstream file(path);
    for (CUdeviceptr at = memory; file.read(piece.data(), std::ssize(piece)).gcount() > 0;
         at += file.gcount()) {
      Must(GG_CU(cuMemcpyHtoD, at, piece.data(), file.gcount()));
    }
  });
  Must(GG_CU(cuMemFree, memory));
  return took;
}

int RunNative(const std::string& uuid, const std::string& tally_path) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  NativeTally& tally = MapTally(tally_path);
  tally.open_us = TheGpu(uuid).open_us;
  NativeChain chain({}, 1);
  for (++tally.ready;; ++tally.launches) chain.Launch();
}
#else
NativeChain::NativeChain(const v1::Device& /*device*/, int /*nodes*/, int /*width*/) {
  Must(absl::UnimplementedError("This build has no cuda device."));
}
NativeChain::~NativeChain() = default;
void NativeChain::Instantiate() {}
void NativeChain::Launch(uint32_t /*repeat*/) {}
void NativeChain::DumpVerbosely(const std::string& /*path*/) {}
double CopyToDevice(const v1::Device& /*device*/, const std::string& /*path*/) { return 0; }
int RunNative(const std::string& /*uuid*/, const std::string& /*tally_path*/) { return 1; }
#endif

}  // namespace gpugraph::bench
