// A capsule's file, which is read, checked, loaded onto the cpu device and searched.
#include <sys/mman.h>

#include <algorithm>

#include "core/base/capsule_file.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/capsule/check.h"
#include "core/device/cpu/cpu_device.h"
#include "core/device/replay/nan_search.h"
#include "core/device/replay/trace.h"
#include "tests/fuzz/targets/promises.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/mutator.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

absl::StatusOr<CapsuleFile> OpenBytes(absl::string_view bytes) {
  const Descriptor memory(memfd_create("capsule", MFD_CLOEXEC));
  const std::string path = absl::StrCat("/proc/self/fd/", memory.get());
  Promise(WriteFile(path, bytes).ok(), "There is room for the input.");
  return CapsuleFile::Open(path);
}

// Those that are rightly slow, or end a worker.
bool IsTame(const v1::Snapshot& snapshot) {
  const auto is_large = [](const v1::SnapshotBuffer& one) { return one.size_bytes() > 8 << 20; };
  const auto is_wild = [](const v1::SnapshotNode& node) {
    return node.kernel().function() == "sleep" || node.kernel().function() == "fault" ||
           node.memset().height() > 1000 || node.memcpy().extent().height() > 1000 ||
           node.memcpy().extent().depth() > 1000;
  };
  return std::ranges::none_of(snapshot.buffers(), is_large) &&
         std::ranges::none_of(snapshot.nodes(), is_wild);
}

absl::Status LoadAndSearch(const CapsuleFile& file, Inventory& inventory) {
  capsule::LoadedCapsule loaded(inventory, file.index());
  std::string data;
  GG_RETURN_IF_ERROR(file.ReadData(0, file.data_bytes(), data));
  GG_RETURN_IF_ERROR(loaded.Begin());
  GG_RETURN_IF_ERROR(loaded.Add(data));
  GG_RETURN_IF_ERROR(loaded.Finish());
  for (const v1::SnapshotBuffer& buffer : loaded.plan()->buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH)
      GG_RETURN_IF_ERROR(inventory.CreateBuffer(buffer));
  }
  LiveGraph graph(inventory);
  v1::Update update;
  GG_RETURN_IF_ERROR(graph.Apply(PlanKind::kWhole, loaded.plan(), /*instance=*/true, update));
  constexpr absl::Duration kTimeout = absl::Milliseconds(20);
  v1::CheckReport report;
  v1::StepCapsuleResponse steps;
  v1::Fault fault;
  GG_RETURN_IF_ERROR(capsule::FindNan(loaded, kTimeout, report, fault));
  Promise(v1::CheckReport().ParseFromString(report.SerializeAsString()),
          "Findings survive the wire.");
  return capsule::Trace(loaded, {}, kTimeout, steps, fault);
}

bool AcceptsCapsule(absl::string_view bytes) {
  const absl::StatusOr<CapsuleFile> file = OpenBytes(bytes);
  if (!Passed(file.status()) || !Passed(capsule::CheckCapsule(file->index()))) return false;
  PromiseUsable(file->index().snapshot());
  if (!capsule::CheckFits(file->index(), cpu::Describe()).ok() ||
      !IsTame(file->index().snapshot()) || capsule::MemoryBytes(file->index()) > 64 << 20) {
    return true;
  }
  Inventory inventory(cpu::Open());
  const absl::Status status = LoadAndSearch(*file, inventory);
  Promise(!absl::IsInternal(status) && !absl::IsAborted(status),
          "A capsule that passes the checks neither faults nor confuses the worker.",
          status.message());
  return status.ok();
}

std::vector<std::string> CapsuleSeeds() { return SmallFilesIn(DataPath("formats/capsule_v1")); }

// Changes the index, and gives it its checksum again.
std::string MutateCapsule(absl::string_view bytes, std::mt19937_64& random) {
  const absl::StatusOr<CapsuleFile> file = OpenBytes(bytes);
  v1::Capsule index;
  std::string data;
  if (file.ok() && file->ReadData(0, file->data_bytes(), data).ok()) index = file->index();
  Mutator mutator(random);
  for (int changes = 1 + random() % 3; changes > 0; --changes) mutator.Mutate(index);
  return CapsuleFirstLine() + data + CapsuleEnding(index);
}

}  // namespace

FuzzTarget CapsuleTarget() { return {AcceptsCapsule, CapsuleSeeds, MutateCapsule}; }

}  // namespace gpugraph::test
