#include "core/device/cuda/meter/meter.h"

#include <algorithm>
#include <cstddef>
#include <memory>
#include <utility>

#include "core/device/cuda/driver/node_reader.h"
#include "core/device/cuda/meter/read_table.h"
#include "core/device/cuda/meter/table.h"

extern "C" const char gpugraph_patch_fatbin[];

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
  return before;
}

}  // namespace

void* sanitizer::OpenLibrary() {
  for (const std::string& folder : {std::string(), ToolkitFolder() + "/compute-sanitizer/",
                                    ToolkitFolder() + "/extras/Sanitizer/"}) {
    if (void* library = dlopen((folder + "libsanitizer-public.so").c_str(), RTLD_NOW)) {
      return library;
    }
  }
  return nullptr;
}

absl::Status AccessMeter::Check(int result, const char* call) const {
  if (result == 0) return absl::OkStatus();
  const char* name = "an unknown error";
  api_.ResultString(result, &name);
  return absl::FailedPreconditionError(absl::StrCat(call, " failed: ", name, "."));
}

absl::StatusOr<AccessMeter*> AccessMeter::Start(OnCall on_call) {
  std::unique_ptr<AccessMeter> meter(new AccessMeter(on_call));
  const sanitizer::Api& api = meter->api_;
  if (api.library == nullptr) {
    return absl::FailedPreconditionError(
        "Measuring accesses needs libsanitizer-public.so, of the package cuda-sanitizer. Put its "
        "folder in LD_LIBRARY_PATH, or set CUDA_HOME.");
  }
  GG_RETURN_IF_ERROR(meter->Check(api.Subscribe(&meter->subscriber_, Dispatch, meter.get()),
                                  "sanitizerSubscribe"));
  api.EnableCallback(1, meter->subscriber_, sanitizer::kResourceDomain, sanitizer::kModuleLoaded);
  api.EnableCallback(1, meter->subscriber_, sanitizer::kGraphsDomain, sanitizer::kNodeLaunchBegin);
  return meter.release();
}

void AccessMeter::WatchCall(uint32_t id, bool on) {
  api_.EnableCallback(on ? 1 : 0, subscriber_, sanitizer::kDriverDomain, id);
}

// Some callbacks come though they were never enabled.
void AccessMeter::Dispatch(void* self, sanitizer::Domain domain, uint32_t id, const void* data) {
  AccessMeter& meter = *static_cast<AccessMeter*>(self);
  if (domain == sanitizer::kDriverDomain) {
    if (meter.on_call_ != nullptr)
      meter.on_call_(id, *static_cast<const sanitizer::CallData*>(data));
  } else if (domain == sanitizer::kResourceDomain && id == sanitizer::kModuleLoaded) {
    meter.Patch(*static_cast<const sanitizer::ModuleData*>(data));
  } else if (domain == sanitizer::kGraphsDomain && id == sanitizer::kNodeLaunchBegin) {
    meter.NoteLaunch(*static_cast<const sanitizer::NodeLaunchData*>(data));
  }
}

// A module that cannot be patched runs as it is, and its nodes then show no access.
void AccessMeter::Patch(const sanitizer::ModuleData& loaded) {
  thread_local bool patching = false;
  if (std::exchange(patching, true)) return;
  {
    const absl::MutexLock lock(&patch_mutex_);
    if (patched_contexts_.insert(loaded.context).second) {
      api_.AddPatches(gpugraph_patch_fatbin, loaded.context);
    }
    api_.PatchInstructions(sanitizer::kGlobalAccess, loaded.module, "OnAccess");
    api_.PatchInstructions(sanitizer::kAsyncCopy, loaded.module, "OnAsyncCopy");
    api_.PatchInstructions(sanitizer::kBulkLoad, loaded.module, "OnBulkLoad");
    api_.PatchInstructions(sanitizer::kBulkStore, loaded.module, "OnBulkStore");
    api_.PatchModule(loaded.module);
  }
  patching = false;
}

// The nodes of a stream share their launch data, so all get one table and are told apart by grid.
void AccessMeter::NoteLaunch(const sanitizer::NodeLaunchData& launch) {
  if (launch.type != CU_GRAPH_NODE_TYPE_KERNEL) return;
  const absl::MutexLock lock(&mutex_);
  if (table_ == 0) return;
  // Asking the node would crash the driver once the program has destroyed the graph that it copies.
  const uint32_t* size = launch.dimensions;
  grids_.push_back({launch.node,
                    launch.grid_id,
                    native::ToHandle(launch.function),
                    {size[0], size[1], size[2]},
                    {size[3], size[4], size[5]}});
  api_.SetLaunchData(launch.launch_handle, launch.function, launch.stream_handle,
                     native::FromHandle<const void*>(table_));
}

absl::Status AccessMeter::Begin() {
  unsigned long long context = 0;
  GG_CU_OR_RETURN(cuCtxSynchronize);
  GG_CU_OR_RETURN(cuCtxGetId, nullptr, &context);
  // Never freed, as later launches may still look at whether it is enabled.
  CUdeviceptr& table = tables_[context];
  if (table == 0) GG_CU_OR_RETURN(cuMemAlloc, &table, sizeof(meter::Table));
  GG_CU_OR_RETURN(cuMemsetD8, table, 0, sizeof(meter::Table));
  GG_CU_OR_RETURN(cuMemsetD8, table + offsetof(meter::Header, enabled), 1, 1);
  GG_CU_OR_RETURN(cuCtxSynchronize);
  const absl::MutexLock lock(&mutex_);
  table_ = table;
  return absl::OkStatus();
}

absl::StatusOr<std::vector<MeasuredKernel>> AccessMeter::End() {
  absl::ReleasableMutexLock lock(&mutex_);
  const CUdeviceptr table = std::exchange(table_, 0);
  const std::vector<Grid> grids = std::exchange(grids_, {});
  lock.Release();
  GG_CU_OR_RETURN(cuCtxSynchronize);
  GG_CU_OR_RETURN(cuMemsetD8, table + offsetof(meter::Header, enabled), 0, 1);

  KernelIndexes indexes;
  for (uint32_t i = 0; i < grids.size(); ++i) indexes[native::ToHandle(grids[i].node)] = i;
  std::vector<MeasuredKernel> kernels;
  std::vector<uint64_t> ids;
  for (const Grid& grid : grids) {
    MeasuredKernel& seen = kernels.emplace_back();
    seen.kernel.function = grid.function;
    seen.kernel.grid = grid.grid;
    seen.kernel.block = grid.block;
    seen.after = KernelsBefore(grid.node, indexes);
    ids.push_back(grid.id);
  }
  GG_RETURN_IF_ERROR(meter::ReadTable(table, ids, kernels));
  return kernels;
}

}  // namespace gpugraph::cuda
