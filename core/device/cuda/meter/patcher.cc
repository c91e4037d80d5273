#include "core/device/cuda/meter/patcher.h"

#include <utility>
#include <vector>

#include "absl/cleanup/cleanup.h"
#include "core/base/error.h"
#include "core/device/cuda/meter/machine_code.h"

extern "C" const char gpugraph_patch_fatbin[];

namespace gpugraph::cuda::meter {
namespace {

struct PatchPoint {
  sanitizer::Instruction instruction;
  const char* function;
  Depth depth;
};

constexpr PatchPoint kPatchPoints[] = {
    {sanitizer::kThreadBegin, "OnBegin", Depth::kEntries},
    {sanitizer::kThreadEnd, "OnEnd", Depth::kAccesses},
    {sanitizer::kGlobalAccess, "OnAccess", Depth::kAccesses},
    {sanitizer::kAsyncCopy, "OnAsyncCopy", Depth::kAccesses},
    {sanitizer::kBulkLoad, "OnBulkLoad", Depth::kAccesses},
    {sanitizer::kBulkStore, "OnBulkStore", Depth::kAccesses},
    {sanitizer::kBulkReduction, "OnBulkReduction", Depth::kAccesses},
};

size_t HashOf(absl::string_view symbol) { return absl::Hash<absl::string_view>()(symbol); }

}  // namespace

absl::Status Patcher::Patch(CUmodule module) {
  if (depth_ == Depth::kNone) return absl::OkStatus();
  absl::Status status;
  for (const PatchPoint& point : kPatchPoints) {
    const bool by_instruction = depth_ == Depth::kInstructions;
    if (point.depth > (by_instruction ? Depth::kAccesses : depth_.load())) continue;
    const char* function = by_instruction && point.instruction == sanitizer::kGlobalAccess
                               ? "OnInstruction"
                               : point.function;
    status.Update(api_.Check(api_.PatchInstructions(point.instruction, module, function),
                             "sanitizerPatchInstructions"));
  }
  if (status.ok()) status = api_.Check(api_.PatchModule(module), "sanitizerPatchModule");
  if (!status.ok()) Remove(module);
  return status;
}

absl::Status Patcher::Add(const sanitizer::ModuleData& loaded) {
  // The patches are a module too.
  thread_local bool adding = false;
  if (std::exchange(adding, true)) return absl::OkStatus();
  const absl::Cleanup done = [] { adding = false; };

  Module module{loaded.context};
  ScanCubin({loaded.cubin, loaded.cubin == nullptr ? 0 : loaded.cubin_size},
            [&](absl::string_view symbol, CodeTraits traits) {
              module.traits[HashOf(symbol)] = std::move(traits);
            });
  const std::lock_guard one_at_a_time(patching_);
  std::unique_lock lock(mutex_);
  modules_[loaded.module] = std::move(module);
  const bool first = contexts_.insert(loaded.context).second;
  lock.unlock();
  absl::Status status;
  if (first) {
    status =
        api_.Check(api_.AddPatches(gpugraph_patch_fatbin, loaded.context), "sanitizerAddPatches");
  }
  status.Update(Patch(loaded.module));
  return status;
}

void Patcher::Remove(CUmodule module) {
  const std::lock_guard lock(mutex_);
  modules_.erase(module);
}

void Patcher::Remove(CUcontext context) {
  const std::lock_guard lock(mutex_);
  contexts_.erase(context);
  absl::erase_if(modules_, [&](const auto& entry) { return entry.second.context == context; });
}

absl::Status Patcher::SetDepth(Depth depth) {
  const std::lock_guard one_at_a_time(patching_);
  std::vector<CUmodule> all;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [handle, module] : modules_) all.push_back(handle);
  }
  const bool patched = depth_.exchange(depth) != Depth::kNone;
  absl::Status status;
  for (CUmodule module : all) {
    const absl::Status bare =
        api_.Check(patched ? api_.UnpatchModule(module) : 0, "sanitizerUnpatchModule");
    status.Update(bare.ok() ? Patch(module) : bare);
  }
  return status;
}

std::optional<CodeTraits> Patcher::TraitsOf(const sanitizer::LaunchData& kernel) {
  const std::lock_guard lock(mutex_);
  const auto module = modules_.find(kernel.module);
  if (module == modules_.end()) return std::nullopt;
  const auto& traits = module->second.traits;
  const auto found =
      traits.empty() || kernel.name == nullptr ? traits.end() : traits.find(HashOf(kernel.name));
  return found == traits.end() ? CodeTraits() : found->second;
}

}  // namespace gpugraph::cuda::meter
