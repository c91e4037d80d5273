// The diff's `can_update` against cuGraphExecUpdate itself.
#include "tests/support/status.h"

#ifdef GPUGRAPH_HAS_CUDA
#include "core/analysis/diff/diff.h"
#include "core/device/built_graph.h"
#include "core/device/cuda/cuda_device.h"
#include "core/device/cuda/driver/driver.h"
#include "tests/core/plan/planning.h"
#include "tests/support/random_graph.h"

namespace gpugraph::test {
namespace {

struct OnGpu {
  std::unique_ptr<BuiltGraph> built;
  v1::Snapshot snapshot;

  CUgraph graph() const { return native::FromHandle<CUgraph>(built->handle()); }
};

absl::StatusOr<OnGpu> BuildOnGpu(const v1::GraphSpec& spec, Catalog& catalog,
                                 Inventory& inventory) {
  for (const v1::BufferSpec& buffer : spec.buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH || catalog.buffers.contains(buffer.name()))
      continue;
    GG_ASSIGN_OR_RETURN(catalog.buffers[buffer.name()], DescribeBuffer(buffer));
    GG_RETURN_IF_ERROR(inventory.CreateBuffer(catalog.buffers[buffer.name()]));
  }
  v1::Snapshot plan;
  OnGpu result;
  GG_ASSIGN_OR_RETURN(const auto blueprint, BlueprintOf(catalog, spec, plan));
  // The prediction is for graphs as a CUDA program makes them, with no stand-ins for memsets.
  v1::Snapshot all_enabled = plan;
  for (v1::SnapshotNode& node : *all_enabled.mutable_nodes()) node.set_disabled(false);
  GG_ASSIGN_OR_RETURN(result.built, BuiltGraph::Build(inventory, all_enabled));
  GG_ASSIGN_OR_RETURN(const ReadGraph read,
                      result.built->ReadBack(plan, /*expose_addresses=*/false));
  result.snapshot.ParseFromString(read.snapshot);
  blueprint->planner().symbols().Describe(result.snapshot);
  result.snapshot.mutable_info()->set_origin(v1::ORIGIN_BUILT);
  return result;
}

// One small change to a node that is chosen at random, which may well make the spec invalid.
void Tweak(std::mt19937_64& random, v1::GraphSpec& spec) {
  std::vector<v1::Node*> nodes;
  ForEachNode(spec.nodes(), [&](auto& node) { nodes.push_back(const_cast<v1::Node*>(&node)); });
  v1::Node& node = *nodes[random() % nodes.size()];
  if (node.has_memset()) {
    v1::Memset& memset = *node.mutable_memset();
    if (memset.height() > 1) return random() % 2 ? memset.set_width(1) : memset.set_height(1);
    return memset.set_width(1);
  }
  if (node.has_memcpy()) {
    v1::Extent& extent = *node.mutable_memcpy()->mutable_extent();
    if (extent.height() > 1 && random() % 2) return extent.set_height(extent.height() - 1);
    if (random() % 2) return extent.set_width_bytes(8);
    node.mutable_memcpy()->mutable_source()->Swap(node.mutable_memcpy()->mutable_destination());
  }
  if (!node.has_kernel()) return;
  v1::Kernel& kernel = *node.mutable_kernel();
  switch (random() % 5) {
    case 0:
      return kernel.mutable_attributes()->set_priority(-1);
    case 1:
      return kernel.mutable_attributes()->set_cooperative(true);
    case 2:
      kernel.mutable_attributes()->mutable_cluster()->set_x(2);
      return kernel.mutable_grid()->set_x(2);
    case 3:
      return kernel.set_shared_memory_bytes(1024);
    default:
      return kernel.mutable_block()->set_x(64);
  }
}

TEST(UpdatePrediction, AgreesWithTheDriverOnRandomPairs) {
  ASSERT_OK_AND_ASSIGN(const std::vector<v1::Device> gpus, cuda::Probe());
  if (gpus.empty()) GTEST_SKIP() << "It needs a GPU.";
  ASSERT_OK_AND_ASSIGN(auto device, cuda::Open(gpus[0]));
  Inventory inventory(std::move(device));
  Catalog catalog{gpus[0]};
  int accepted = 0;
  int pairs = 0;
  for (uint64_t seed = 0; pairs < 1000; ++seed) {
    std::mt19937_64 random(seed);
    RandomGraphOptions options = RandomGraphOptions::Everything();
    options.name = absl::StrCat("g", seed);
    options.steps = 1 + seed % 8;
    options.graph_memory = seed % 5 == 0;
    v1::GraphSpec spec = RandomGraph(random, options);
    ASSERT_OK_AND_ASSIGN(OnGpu before, BuildOnGpu(spec, catalog, inventory));
    seed % 2 == 0 ? static_cast<void>(RandomEdits(random, options, spec)) : Tweak(random, spec);
    absl::StatusOr<OnGpu> after = BuildOnGpu(spec, catalog, inventory);
    if (absl::IsInvalidArgument(after.status())) continue;
    ASSERT_OK(after);
    if (random() % 2 == 0) std::swap(before, *after);

    CUgraphExec instance = nullptr;
    CUDA_GRAPH_INSTANTIATE_PARAMS params{};
    ASSERT_OK(GG_CU(cuGraphInstantiateWithParams, &instance, before.graph(), &params));
    CUgraphExecUpdateResultInfo outcome{};
    const absl::Status updated = GG_CU(cuGraphExecUpdate, instance, after->graph(), &outcome);
    ASSERT_OK(GG_CU(cuGraphExecDestroy, instance));
    const v1::Diff diff = DiffSnapshots(before.snapshot, after->snapshot);
    EXPECT_EQ(diff.can_update(), updated.ok())
        << "seed " << seed << ", result " << outcome.result << ": " << updated.message() << "\n"
        << DiffText(diff);
    accepted += updated.ok();
    ++pairs;
  }
  EXPECT_GT(accepted, pairs / 5);
  EXPECT_LT(accepted, pairs * 4 / 5);
}

}  // namespace
}  // namespace gpugraph::test
#else
TEST(UpdatePrediction, AgreesWithTheDriverOnRandomPairs) {
  GTEST_SKIP() << "This build has no cuda device.";
}
#endif
