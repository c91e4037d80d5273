#include "server/worker/plain_run.h"

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "absl/strings/strip.h"
#include "core/base/capsule_file.h"
#include "core/base/duration.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/capsule/check.h"
#include "core/capsule/words.h"
#include "core/device/cpu/cpu_device.h"
#include "core/device/cuda/cuda_device.h"
#include "core/device/live_graph.h"
#include "core/device/replay/loaded_capsule.h"
#include "core/device/replay/stepper.h"

namespace gpugraph {
namespace {

// A tool may slow it without bound, and the user has Ctrl-C.
constexpr absl::Duration kNoTimeout = absl::Hours(24 * 365);

absl::StatusOr<v1::Device> ChoosePlainDevice(const std::string& name) {
  const bool any = name.empty() || name == "auto";
  if (name == "cpu" || (any && !HostHasGpu())) return cpu::Describe();
  // The cuda device opens the first GPU that it sees.
  if (!any)
    setenv("CUDA_VISIBLE_DEVICES", std::string(absl::StripPrefix(name, "cuda:")).c_str(), 1);
  GG_ASSIGN_OR_RETURN(const std::vector<v1::Device> devices, cuda::Probe());
  if (devices.empty()) return absl::FailedPreconditionError("There is no such GPU.");
  return devices[0];
}

absl::StatusOr<bool> RunUpTo(const std::string& node, capsule::LoadedCapsule& loaded) {
  Inventory& inventory = loaded.inventory();
  for (v1::SnapshotBuffer buffer : loaded.plan()->buffers()) {
    if (buffer.memory() != v1::MEMORY_KIND_GRAPH) continue;
    buffer.set_memory(v1::MEMORY_KIND_DEVICE);
    GG_RETURN_IF_ERROR(inventory.CreateBuffer(buffer));
  }
  v1::Fault fault;
  capsule::Stepper stepper(inventory, *loaded.plan(), fault);
  const auto ending =
      stepper.Walk(kNoTimeout, [&](const capsule::Step& step) -> absl::StatusOr<bool> {
        const bool chosen = loaded.plan()->nodes(step.node).name() == node;
        if (chosen) inventory.device().SetProfiled(true);
        GG_RETURN_IF_ERROR(stepper.Run(step));
        if (!chosen) return true;
        inventory.device().SetProfiled(false);
        std::cout << Quote(node) << " ran, after " << Count(step.number - 1, "earlier run")
                  << " of nodes.\n";
        return false;
      });
  if (!fault.node().empty()) {
    return absl::AbortedError(
        absl::StrCat(Quote(fault.node()), " faulted: ", ending.status().message(), "."));
  }
  GG_RETURN_IF_ERROR(ending.status());
  if (*ending == capsule::Stepper::Ending::kStopped) return true;
  return absl::FailedPreconditionError(capsule::NotRunText(node));
}

absl::StatusOr<bool> RunWhole(capsule::LoadedCapsule& loaded) {
  LiveGraph graph(loaded.inventory());
  v1::Update unused;
  GG_RETURN_IF_ERROR(graph.Apply(PlanKind::kWhole, loaded.plan(), /*instance=*/true, unused));
  v1::ReplayCapsuleResponse replay;
  loaded.inventory().device().SetProfiled(true);
  const absl::Status launched = graph.Launch(1, kNoTimeout, *replay.mutable_launch());
  if (absl::IsAborted(launched)) {
    return absl::AbortedError(absl::StrCat("The launch faulted: ", launched.message(), "."));
  }
  GG_RETURN_IF_ERROR(launched);
  loaded.inventory().device().SetProfiled(false);
  GG_RETURN_IF_ERROR(loaded.Compare(replay));
  std::cout << "It ran in "
            << TimeText(absl::ToInt64Nanoseconds(FromProto(replay.launch().device_time()))) << ".\n"
            << capsule::VerdictText(replay, loaded.index().snapshot());
  return replay.matches();
}

}  // namespace

absl::StatusOr<bool> RunPlainly(const std::string& path, const std::string& device,
                                const std::string& node) {
  GG_ASSIGN_OR_RETURN(const CapsuleFile file, CapsuleFile::Open(path));
  GG_RETURN_IF_ERROR(capsule::CheckCapsule(file.index()));
  GG_ASSIGN_OR_RETURN(const v1::Device chosen, ChoosePlainDevice(device));
  GG_RETURN_IF_ERROR(capsule::CheckFits(file.index(), chosen));
  GG_ASSIGN_OR_RETURN(auto opened,
                      chosen.kind() == v1::DEVICE_KIND_CUDA ? cuda::Open(chosen) : cpu::Open());
  Inventory inventory(std::move(opened));
  capsule::LoadedCapsule loaded(inventory, file.index());
  GG_RETURN_IF_ERROR(loaded.Begin());
  std::string data;
  for (uint64_t at = 0; at < file.data_bytes(); at += data.size()) {
    GG_RETURN_IF_ERROR(file.ReadData(at, kChunkBytes, data));
    GG_RETURN_IF_ERROR(loaded.Add(data));
  }
  GG_RETURN_IF_ERROR(loaded.Finish());
  return node.empty() ? RunWhole(loaded) : RunUpTo(node, loaded);
}

}  // namespace gpugraph
