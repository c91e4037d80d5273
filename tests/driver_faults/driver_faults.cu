// Valid graphs that the driver gets wrong, in plain CUDA: docs/driver-faults.md. Each fault has a
// twin that lacks only its cause. A failed launch or a wrong count exits with 1, a hang by SIGALRM.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

namespace {

constexpr int kInstances = 500;
constexpr int kLaunchesEach = 20;
constexpr unsigned kPasses = 2;
constexpr unsigned kSecondsToHang = 2;

using Nodes = std::vector<cudaGraphNode_t>;

int instances_passed = 0;

void Require(bool holds, const char* otherwise) {
  if (holds) return;
  std::printf("%s, after %d good instances\n", otherwise, instances_passed);
  std::exit(1);
}

void Check(cudaError_t error) { Require(error == cudaSuccess, cudaGetErrorName(error)); }

struct Memory {
  unsigned count;
  unsigned passes[2];
  unsigned spare[11];
};

__global__ void Nothing() {}

__global__ void Count(Memory* memory) { atomicAdd(&memory->count, 1); }

__global__ void StartLoop(cudaGraphConditionalHandle condition, unsigned* passes) {
  *passes = 0;
  cudaGraphSetConditional(condition, 1);
}

__global__ void EndPass(cudaGraphConditionalHandle condition, unsigned* passes) {
  cudaGraphSetConditional(condition, ++*passes < kPasses);
}

template <typename... Arguments>
cudaGraphNode_t AddKernel(cudaGraph_t graph, const Nodes& after, void (*kernel)(Arguments...),
                          Arguments... arguments) {
  void* pointers[] = {&arguments..., nullptr};
  const cudaKernelNodeParams params{reinterpret_cast<void*>(kernel), 1, 1, 0, pointers, nullptr};
  cudaGraphNode_t node = nullptr;
  Check(cudaGraphAddKernelNode(&node, graph, after.data(), after.size(), &params));
  return node;
}

cudaGraphNode_t AddLoop(cudaGraph_t graph, const Nodes& after, unsigned* passes) {
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  params.conditional.type = cudaGraphCondTypeWhile;
  params.conditional.size = 1;
  Check(cudaGraphConditionalHandleCreate(&params.conditional.handle, graph, 0,
                                         cudaGraphCondAssignDefault));
  cudaGraphNode_t start = AddKernel(graph, after, StartLoop, params.conditional.handle, passes);
  cudaGraphNode_t loop = nullptr;
#if CUDART_VERSION >= 13000
  Check(cudaGraphAddNode(&loop, graph, &start, nullptr, 1, &params));
#else
  Check(cudaGraphAddNode(&loop, graph, &start, 1, &params));
#endif
  AddKernel(params.conditional.phGraph_out[0], {}, EndPass, params.conditional.handle, passes);
  return loop;
}

// Each of these makes an instance that counts once in a launch.
template <bool kEnabled>
cudaGraphExec_t MemsetThenKernel(cudaGraph_t graph, Memory* memory) {
  const cudaMemsetParams params{
      memory->spare, 0, 7, sizeof(unsigned), std::size(Memory{}.spare), 1};
  cudaGraphNode_t memset = nullptr;
  Check(cudaGraphAddMemsetNode(&memset, graph, nullptr, 0, &params));
  AddKernel(graph, {memset}, Count, memory);
  cudaGraphExec_t instance = nullptr;
  Check(cudaGraphInstantiate(&instance, graph));
  Check(cudaGraphNodeSetEnabled(instance, memset, kEnabled));
  return instance;
}

template <bool kChain>
cudaGraphExec_t TwoLoops(cudaGraph_t graph, Memory* memory) {
  Nodes added;
  const auto after = [&](const Nodes& needed) {
    return kChain && !added.empty() ? Nodes{added.back()} : needed;
  };
  added.push_back(AddKernel(graph, after({}), Nothing));
  added.push_back(AddLoop(graph, after({}), &memory->passes[0]));
  added.push_back(AddKernel(graph, after({}), Nothing));
  added.push_back(AddKernel(graph, after({added[0], added[1]}), Count, memory));
  added.push_back(AddKernel(graph, after({}), Nothing));
  AddLoop(graph, after({added[0]}), &memory->passes[1]);
  cudaGraphExec_t instance = nullptr;
  Check(cudaGraphInstantiate(&instance, graph));
  return instance;
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, cudaGraphExec_t (*)(cudaGraph_t, Memory*)> cases = {
      {"disabled-memset", MemsetThenKernel<false>},
      {"enabled-memset", MemsetThenKernel<true>},
      {"parallel-loops", TwoLoops<false>},
      {"chained-loops", TwoLoops<true>}};
  if (argc != 2 || cases.count(argv[1]) == 0) {
    for (const auto& [name, make] : cases) std::fprintf(stderr, "%s %s\n", argv[0], name.c_str());
    return 2;
  }
  Memory* memory = nullptr;
  cudaStream_t stream = nullptr;
  Check(cudaMalloc(&memory, sizeof(Memory)));
  Check(cudaStreamCreate(&stream));
  for (; instances_passed < kInstances; ++instances_passed) {
    cudaGraph_t graph = nullptr;
    Check(cudaGraphCreate(&graph, 0));
    cudaGraphExec_t instance = cases.at(argv[1])(graph, memory);
    Check(cudaMemsetAsync(memory, 0, sizeof(Memory), stream));
    alarm(kSecondsToHang);
    for (int launch = 0; launch < kLaunchesEach; ++launch) Check(cudaGraphLaunch(instance, stream));
    Memory result{};
    Check(cudaMemcpy(&result, memory, sizeof(Memory), cudaMemcpyDeviceToHost));
    alarm(0);
    Require(result.count == kLaunchesEach, "A wrong count");
    Check(cudaGraphExecDestroy(instance));
    Check(cudaGraphDestroy(graph));
  }
  std::printf("All %d launches were right\n", kInstances * kLaunchesEach);
}
