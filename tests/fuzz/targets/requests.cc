// The checks that the daemon makes of a graph, of edits and of an upload. What passes them is built
// on the cpu device and read back, but not launched, since a valid loop need not end.
#include "core/base/error.h"
#include "core/device/cpu/cpu_device.h"
#include "core/device/live_graph.h"
#include "core/formats/saved_snapshot/saved_snapshot.h"
#include "core/plan/blueprint.h"
#include "core/plan/offline_plan.h"
#include "requests.pb.h"
#include "tests/fuzz/targets/promises.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/mutator.h"
#include "tests/support/random_graph.h"

namespace gpugraph::test {
namespace {

absl::Status Declare(const v1::GraphSpec& spec, Catalog& catalog, Inventory& inventory) {
  GG_RETURN_IF_ERROR(CheckNoRepeats(spec));
  for (const v1::BufferSpec& buffer : spec.buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH) continue;
    GG_ASSIGN_OR_RETURN(catalog.buffers[buffer.name()], DescribeBuffer(buffer));
    GG_RETURN_IF_ERROR(inventory.CreateBuffer(catalog.buffers[buffer.name()]));
  }
  for (const v1::ModuleSpec& module : spec.modules()) GG_RETURN_IF_ERROR(CheckModuleSpec(module));
  return absl::OkStatus();
}

// A refused batch must leave a graph that takes the next.
absl::Status BuildAndEdit(const FuzzedRequests& requests) {
  Catalog catalog{cpu::Describe()};
  Inventory inventory(cpu::Open());
  GG_RETURN_IF_ERROR(Declare(requests.graph(), catalog, inventory));
  LiveGraph graph(inventory);
  const auto apply = [&](PlanKind kind, const v1::Snapshot& plan) {
    const std::shared_ptr<v1::Snapshot> kept = graph.NewPlan(kind);
    *kept = plan;
    v1::Update update;
    return graph.Apply(kind, kept, /*instance=*/false, update);
  };
  const auto build = [&](const Blueprint::Part& part) { return apply(part.kind, part.plan); };
  v1::GraphSpec spec = requests.graph();
  GG_ASSIGN_OR_RETURN(const auto blueprint,
                      Blueprint::Create(catalog, spec, build, /*part_nodes=*/3));
  for (const v1::EditGraphRequest& batch : requests.batches()) {
    v1::Snapshot plan;
    Passed(blueprint->Edit(batch.edits(), plan, [&](PlanKind kind) { return apply(kind, plan); }));
  }

  const absl::StatusOr<ReadGraph> read = graph.ReadBack(/*expose_addresses=*/false);
  v1::Snapshot built;
  Promise(read.ok() && built.ParseFromString(read->snapshot), "A graph can be read back.",
          read.status().ToString());
  Promise(std::cmp_equal(built.nodes_size(), blueprint->planner().node_count()),
          "The device has the nodes that the daemon has.");
  blueprint->planner().symbols().Describe(built);
  PromiseUsable(built);
  return absl::OkStatus();
}

bool AcceptsRequests(absl::string_view bytes) {
  FuzzedRequests requests;
  if (!requests.ParseFromArray(bytes.data(), bytes.size())) return false;
  if (!requests.has_upload()) return Passed(BuildAndEdit(requests));
  if (!Passed(CheckSavedSnapshot(requests.upload()))) return false;
  PromiseUsable(requests.upload().snapshot(), requests.upload().timeline());
  return true;
}

std::vector<std::string> RequestSeeds() {
  std::mt19937_64 random;
  RandomGraphOptions options = RandomGraphOptions::Everything();
  options.depth = 1;
  std::vector<std::string> seeds;
  for (int i = 0; i < 40; ++i) {
    options.steps = 1 + i % 3;
    FuzzedRequests requests;
    v1::GraphSpec spec = RandomGraph(random, options);
    for (v1::BufferSpec& buffer : *spec.mutable_buffers()) buffer.clear_data();
    if (i % 4 == 0) {
      requests.mutable_upload()->set_gpugraph_snapshot_version(kSavedSnapshotVersion);
      *requests.mutable_upload()->mutable_snapshot() = PlanOffline(spec).value();
    } else {
      *requests.mutable_graph() = spec;
      for (int batch = 0; batch < 2; ++batch) {
        *requests.add_batches()->mutable_edits() = RandomEdits(random, options, spec);
      }
    }
    seeds.push_back(requests.SerializeAsString());
  }
  return seeds;
}

std::string MutateRequests(absl::string_view bytes, std::mt19937_64& random) {
  FuzzedRequests requests;
  if (!requests.ParseFromArray(bytes.data(), bytes.size())) requests.Clear();
  Mutator mutator(random);
  for (int changes = 1 + random() % 4; changes > 0; --changes) mutator.Mutate(requests);
  return requests.SerializeAsString();
}

}  // namespace

FuzzTarget RequestsTarget() { return {AcceptsRequests, RequestSeeds, MutateRequests}; }

}  // namespace gpugraph::test
