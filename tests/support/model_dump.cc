#include "tests/support/model_dump.h"

#include <iterator>
#include <vector>

#include "absl/strings/str_format.h"

namespace gpugraph::test {
namespace {

constexpr const char* kModelSymbols[] = {
    "nvjet_sm90_tst_64x8_64x16_4x1_v_bz_TNT",
    "_ZN2at6native29vectorized_elementwise_kernelILi8ENS0_15CUDAFunctor_addIN3c108BFloat16EEESt5arr"
    "ayIPcLm3EEEEviT0_T1_",
    "_ZN2at6native13reduce_kernelILi512ELi1ENS0_8ReduceOpIfNS0_7MeanOpsIffffEEjfLi4ELi4EEEEEvT1_",
    "_ZN7cutlass7Kernel2I42cutlass_80_simt_sgemm_128x32_8x5_tn_align1EEvNT_6ParamsE",
    "_ZN2at6native29vectorized_elementwise_kernelILi4ENS0_13AUnaryFunctorIfffNS0_15binary_internal1"
    "0MulFunctorIfEEEESt5arrayIPcLm2EEEEviT0_T1_"};

constexpr char kModelKernel[] = R"("graph_1_node_%1$d"[style="bold" shape="record" label="{KERNEL
| {ID | %1$d (topoId: %2$d) | %4$s\<\<\<\{%5$d,2\},128,0\>\>\>}
| {{node handle | func handle} | {0x%3$016X | 0x00000000376C6260}}
| {accessPolicyWindow | {base_ptr | num_bytes | hitRatio | hitProp | missProp} | {0x0000000000000000 | 0 | 0.000000 | N | N}}
| {cooperative | 0}
| {priority | 0}
}"];

)";

constexpr char kModelMemset[] = R"("graph_1_node_%1$d"[style="solid" shape="record" label="{MEMSET
| {{ID | node handle | dptr | pitch | value | elementSize | width | height} | {%1$d (topoId: %2$d) | 0x%3$016X | 0x%4$016X | 0 | 0 | 1 | 65536 | 1}}}"];

)";

constexpr char kModelMemcpy[] = R"("graph_1_node_%1$d"[style="solid" shape="record" label="{
MEMCPY
| {{ID | node handle} | {%1$d (topoId: %2$d) | 0x%3$016X}}
| {kind | DtoD (DEVICE to DEVICE)}
| {{srcPtr | dstPtr} | {pitch | ptr | xsize | ysize | pitch | ptr | xsize | ysize} | {0 | 0x%4$016X | 0 | 0 | 0 | 0x%5$016X | 0 | 0}}
| {{srcPos | {{x | 0} | {y | 0} | {z | 0}}} | {dstPos | {{x | 0} | {y | 0} | {z | 0}}} | {Extent | {{Width | 4096} | {Height | 1} | {Depth | 1}}}}
}"];

)";

// Steps 4, 5 and 6 of a layer run side by side.
std::vector<uint32_t> ModelDependencies(uint32_t node) {
  const uint32_t step = node % kModelLayerNodes;
  if (node == 0) return {};
  if (step == 5 || step == 6) return {node - step + 3};
  if (step == 7) return {node - 3, node - 2, node - 1};
  return {node - 1};
}

}  // namespace

std::string ModelDump(uint32_t nodes, bool layers_repeat) {
  constexpr uint64_t kWorkspace = 0x7F9360400000;
  constexpr uint64_t kCache = 0x7F9400000000;
  std::string text =
      "digraph dot {\nsubgraph cluster_1 {\nlabel=\"graph_1\" graph[style=\"dashed\"];\n";
  for (uint32_t node = 0; node < nodes; ++node) {
    const uint32_t step = node % kModelLayerNodes;
    const uint32_t topological_id = nodes - 1 - node;
    const uint64_t handle = 0x55BEAE400000 + uint64_t{0x768} * node;
    if (step == 0) {
      absl::StrAppendFormat(&text, kModelMemset, node, topological_id, handle, kWorkspace);
    } else if (step == 20) {
      absl::StrAppendFormat(&text, kModelMemcpy, node, topological_id, handle, kWorkspace,
                            kCache + uint64_t{4096} * node);
    } else {
      absl::StrAppendFormat(&text, kModelKernel, node, topological_id, handle,
                            kModelSymbols[step % std::size(kModelSymbols)],
                            layers_repeat ? step : node);
    }
  }
  for (uint32_t node = 0; node < nodes; ++node) {
    int rank = 0;
    for (const uint32_t dependency : ModelDependencies(node)) {
      absl::StrAppendFormat(&text, "\"graph_1_node_%d\" -> \"graph_1_node_%d\" [headlabel=%d];\n",
                            dependency, node, rank++);
    }
  }
  return text + "}\n}\n";
}

}  // namespace gpugraph::test
