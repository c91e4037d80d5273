// The AccessMeter's part in each launch.
#include <algorithm>
#include <numeric>

#include "core/device/cuda/driver/node_reader.h"
#include "core/device/cuda/meter/meter.h"

namespace gpugraph::cuda {
namespace {

using KernelIndexes = absl::flat_hash_map<native::Handle, uint32_t>;

// It looks through other kinds of node, but only so far.
std::vector<uint32_t> KernelsBefore(CUgraphNode node, const KernelIndexes& indexes) {
  constexpr size_t kMaxNodesBetween = 64;
  std::vector<uint32_t> before;
  std::vector<CUgraphNode> between = {node};
  std::vector<native::Dependency> dependencies;
  for (size_t i = 0; i < std::min(between.size(), kMaxNodesBetween); ++i) {
    if (!ReadDependencies(between[i], dependencies).ok()) continue;
    for (const native::Dependency& dependency : dependencies) {
      const auto kernel = indexes.find(dependency.node);
      kernel != indexes.end() ? before.push_back(kernel->second)
                              : between.push_back(native::FromHandle<CUgraphNode>(dependency.node));
    }
  }
  std::ranges::sort(before);
  before.erase(std::ranges::unique(before).begin(), before.end());
  return before;
}

}  // namespace

struct AccessMeter::Launch {
  struct Grid {
    uint64_t id = 0;
    CUgraphNode node = nullptr;
    native::Handle function = 0;
    native::Dim grid{};
    native::Dim block{};
    CodeTraits traits;
    uint32_t entry = 0;
  };

  StationPtr station;
  CUcontext context = nullptr;
  CUstream stream = nullptr;
  uint64_t measurement = 0;
  // How far a grid's id may lie from the first one's. Conditionals and markers take ids too.
  uint32_t reach = 0;
  uint32_t offset = 0;
  std::vector<Grid> grids;
};

thread_local AccessMeter::Launch* AccessMeter::launch_ = nullptr;

uint64_t AccessMeter::Begin(CUstream stream, size_t nodes, bool measure) {
  CUcontext context = nullptr;
  StationPtr station = CurrentStation(context);
  if (station == nullptr) return 0;
  launch_ = new Launch{std::move(station), context, stream, 0, static_cast<uint32_t>(6 * nodes)};
  if (!measure || depth() == meter::Depth::kNone) return 0;
  const uint64_t id = ++last_measurement_;
  const absl::Status ready =
      launch_->station->BeforeMeasuring(id, stream, depth() == meter::Depth::kInstructions);
  Note(ready);
  return launch_->measurement = ready.ok() ? id : 0;
}

// Every launch must be given data, if only none: see kSeal. The nodes of a stream share theirs.
void AccessMeter::OnKernel(const sanitizer::LaunchData& kernel, CUgraphNode node) {
  if (launch_ != nullptr && depth() == meter::Depth::kNone) return;
  std::optional<CodeTraits> traits = patcher_.TraitsOf(kernel);
  uint64_t word = 0;
  if (Launch* launch = launch_; launch != nullptr && launch->context == kernel.context) {
    if (launch->grids.empty()) {
      launch->offset =
          launch->station->TakeNumbers(2 * launch->reach + 1) + launch->reach - kernel.grid_id;
    }
    word = launch->station->LaunchWord(launch->offset, launch->measurement != 0);
    // Asking the node would crash the driver once the program has destroyed the graph that it
    // copies.
    const uint32_t* size = kernel.dimensions;
    launch->grids.push_back({kernel.grid_id,
                             node,
                             native::ToHandle(kernel.function),
                             {size[0], size[1], size[2]},
                             {size[3], size[4], size[5]},
                             std::move(traits).value_or(CodeTraits())});
    if (uint64_t entry = 0, bytes = 0;
        depth() == meter::Depth::kInstructions &&
        api_.FunctionCode(kernel.module, kernel.name, &entry, &bytes) == 0) {
      launch->grids.back().entry = entry;
    }
  } else if (launch == nullptr && node == nullptr && traits && !lost_track_.exchange(true)) {
    Note(absl::UnimplementedError("A kernel was launched by a call that gpugraph does not know."));
  }
  Note(api_.Check(api_.SetLaunchData(kernel.launch_handle, kernel.function, kernel.stream_handle,
                                     native::FromHandle<const void*>(word)),
                  "sanitizerSetLaunchCallbackData"));
}

std::vector<MeasuredKernel> AccessMeter::End(absl::FunctionRef<bool(size_t)> wanted) {
  const std::unique_ptr<Launch> launch(std::exchange(launch_, nullptr));
  if (launch == nullptr) return {};
  std::vector<Launch::Grid>& grids = launch->grids;
  // That is the order in which the nodes were made.
  std::ranges::sort(grids, {}, &Launch::Grid::id);
  const bool returned = wanted(std::accumulate(
      grids.begin(), grids.end(), size_t{1},
      [](size_t sum, const Launch::Grid& grid) { return sum * 31 + grid.id + grid.function; }));
  meter::Measurement measurement{launch->measurement};
  if (returned || measurement.id != 0) {
    KernelIndexes indexes;
    for (uint32_t i = 0; i < grids.size(); ++i) indexes[native::ToHandle(grids[i].node)] = i;
    for (const Launch::Grid& grid : grids) {
      measurement.kernels.push_back(
          {.kernel = {grid.function, grid.grid, grid.block},
           .after =
               grid.node == nullptr ? std::vector<uint32_t>() : KernelsBefore(grid.node, indexes),
           .grid = launch->station->grid_base() | static_cast<uint32_t>(grid.id),
           .traits = grid.traits,
           .entry = grid.entry});
      measurement.numbers.push_back((grid.id + launch->offset) % meter::kNumbers);
    }
  }
  std::vector<MeasuredKernel> kernels;
  if (returned) kernels = measurement.kernels;
  Note(launch->station->AfterLaunch(launch->stream, std::move(measurement)));
  return kernels;
}

}  // namespace gpugraph::cuda
