// Programs to save as capsules. check_capsules.py says what each should get.
// Usage: native_capsules NAME
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int kCount = 1024;
constexpr size_t kBytes = kCount * sizeof(float);
cudaStream_t stream;

void Must(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  std::printf("line %d: %s\n", line, cudaGetErrorName(error));
  std::exit(2);
}
#define MUST(call) Must(call, __LINE__)

template <typename T = float>
T* NewBuffer(size_t bytes = kBytes) {
  T* buffer = nullptr;
  MUST(cudaMalloc(&buffer, bytes));
  MUST(cudaMemset(buffer, 0, bytes));
  return buffer;
}

void Launch(cudaGraph_t graph, int times) {
  cudaGraphExec_t instance;
  MUST(cudaGraphInstantiate(&instance, graph));
  for (int i = 0; i < times; ++i) MUST(cudaGraphLaunch(instance, stream));
  MUST(cudaStreamSynchronize(stream));
}

template <typename Work>
cudaGraph_t Captured(Work work) {
  cudaGraph_t graph;
  MUST(cudaDeviceSynchronize());
  MUST(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  work();
  MUST(cudaStreamEndCapture(stream, &graph));
  return graph;
}

__constant__ float gain;
__device__ float history[kCount];
static __device__ int turns = 7;
__device__ int* turns_address = &turns;

__global__ void Mix(float* const* table, float* scratch) {
  const int i = threadIdx.x;
  scratch[i] = table[0][i] = table[1][i] * gain + history[i] + *turns_address;
  __syncthreads();
  if (i == 0) ++turns;
}

// Variables, a table of pointers, graph memory, and pinned and pageable memory.
void EveryMemory() {
  float* buffers[] = {NewBuffer(), NewBuffer(4 << 20)};
  float** table = NewBuffer<float*>(sizeof(buffers));
  MUST(cudaMemcpy(table, buffers, sizeof(buffers), cudaMemcpyDefault));
  const float three = 3;
  MUST(cudaMemcpyToSymbol(gain, &three, sizeof(three)));
  std::vector<float> pageable(kCount, 1.5F);
  float* pinned = nullptr;
  MUST(cudaMallocHost(&pinned, kBytes));
  Launch(Captured([&] {
           float* scratch = nullptr;
           MUST(cudaMallocAsync(&scratch, kBytes, stream));
           MUST(cudaMemcpyAsync(buffers[1], pageable.data(), kBytes, cudaMemcpyDefault, stream));
           Mix<<<1, kCount, 0, stream>>>(table, scratch);
           MUST(cudaMemcpyToSymbolAsync(history, scratch, kBytes, 0, cudaMemcpyDefault, stream));
           MUST(cudaMemcpyAsync(pinned, scratch, kBytes, cudaMemcpyDefault, stream));
           MUST(cudaFreeAsync(scratch, stream));
         }),
         3);
  std::printf("%g\n", pinned[0]);
}

struct Descent {
  double* level;
  double* root;
  cudaGraphConditionalHandle again;
};

__global__ void Descend(Descent descent) {
  *descent.level -= 1;
  *descent.root += sqrt(*descent.level + 4);
  cudaGraphSetConditional(descent.again, *descent.level > -8);
}

// The fifth pass takes the root of -1.
void NanInLoop() {
  cudaGraph_t graph;
  MUST(cudaGraphCreate(&graph, 0));
  Descent descent{NewBuffer<double>(), NewBuffer<double>()};
  MUST(cudaGraphConditionalHandleCreate(&descent.again, graph, 1, cudaGraphCondAssignDefault));
  cudaGraphNodeParams loop = {cudaGraphNodeTypeConditional};
  loop.conditional = {descent.again, cudaGraphCondTypeWhile, 1};
  cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
  MUST(cudaGraphAddNode(&node, graph, nullptr, nullptr, 0, &loop));
#else
  MUST(cudaGraphAddNode(&node, graph, nullptr, 0, &loop));
#endif
  MUST(cudaStreamBeginCaptureToGraph(stream, loop.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                     cudaStreamCaptureModeRelaxed));
  Descend<<<1, 1, 0, stream>>>(descent);  // CAUSE
  MUST(cudaStreamEndCapture(stream, nullptr));
  Launch(graph, 1);
}

void HostNode() {
  Launch(Captured(
             [] { MUST(cudaLaunchHostFunc(stream, [](void*) { std::puts("called"); }, nullptr)); }),
         1);
}

int main(int argc, char** argv) {
  const std::string name = argc == 2 ? argv[1] : "";
  MUST(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  if (name == "every_memory") EveryMemory();
  if (name == "nan_in_loop") NanInLoop();
  if (name == "host_node") HostNode();
}
