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

template <typename Work>
cudaGraphNode_t AddConditional(cudaGraph_t graph, cudaGraphNode_t after,
                               cudaGraphConditionalHandle handle, cudaGraphConditionalNodeType type,
                               Work body) {
  cudaGraphNodeParams params = {cudaGraphNodeTypeConditional};
  params.conditional = {handle, type, 1};
  cudaGraphNode_t node;
#if CUDART_VERSION >= 13000
  MUST(cudaGraphAddNode(&node, graph, &after, nullptr, after != nullptr, &params));
#else
  MUST(cudaGraphAddNode(&node, graph, &after, after != nullptr, &params));
#endif
  MUST(cudaStreamBeginCaptureToGraph(stream, params.conditional.phGraph_out[0], nullptr, nullptr, 0,
                                     cudaStreamCaptureModeRelaxed));
  body();
  MUST(cudaStreamEndCapture(stream, nullptr));
  return node;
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
  AddConditional(graph, nullptr, descent.again, cudaGraphCondTypeWhile, [&] {
    Descend<<<1, 1, 0, stream>>>(descent);  // CAUSE
  });
  Launch(graph, 1);
}

__global__ void Steer(cudaGraphConditionalHandle handle, long* x, long one, long two) {
  *x = *x * 10 + one * 3 + two;
  cudaGraphSetConditional(handle, *x < 100000);
}

__global__ void Root(const long* x, float* root) { *root = sqrtf(*x == 555555 ? 1.0f : -1.0f); }

// Its handles are not made in the order of their nodes, and ordinary arguments equal them.
void SmallNumbers() {
  cudaGraph_t graph;
  MUST(cudaGraphCreate(&graph, 0));
  long* x = NewBuffer<long>();
  float* root = NewBuffer();
  cudaGraphConditionalHandle first, second;
  MUST(cudaGraphConditionalHandleCreate(&second, graph, 1, cudaGraphCondAssignDefault));
  MUST(cudaGraphConditionalHandleCreate(&first, graph, 1, cudaGraphCondAssignDefault));
  const cudaGraphNode_t loop = AddConditional(graph, nullptr, first, cudaGraphCondTypeWhile,
                                              [&] { Steer<<<1, 1, 0, stream>>>(first, x, 1, 2); });
  AddConditional(graph, loop, second, cudaGraphCondTypeIf,
                 [&] { Root<<<1, 1, 0, stream>>>(x, root); });
  Launch(graph, 1);
  std::printf("handles %llu and %llu\n", second, first);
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
  if (name == "small_numbers") SmallNumbers();
  if (name == "host_node") HostNode();
}
