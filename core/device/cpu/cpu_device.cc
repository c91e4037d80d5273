#include "core/device/cpu/cpu_device.h"

#include <thread>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/device/cpu/cpu_graph.h"
#include "core/device/cpu/operations.h"
#include "core/model/rules.h"
#include "core/plan/catalog.h"

namespace gpugraph::cpu {
namespace {

class CpuEvent final : public DeviceObject {
 public:
  native::Handle handle() const override { return native::ToHandle(this); }

 private:
  Counted counted_;
};

class CpuDevice final : public Device {
 public:
  absl::StatusOr<std::unique_ptr<DeviceMemory>> Allocate(
      const v1::SnapshotBuffer& buffer) override {
    return Memory::Allocate(buffer.size_bytes());
  }

  absl::StatusOr<SharedMemories> AllocateAt(absl::Span<const ByteRange> ranges) override {
    return Memory::AllocateAt(ranges);
  }

  absl::StatusOr<LoadedModule> LoadModule(const v1::ModuleSpec& /*spec*/,
                                          v1::Module& /*described*/) override {
    return RequireFeature(Describe(), v1::FEATURE_USER_KERNELS);
  }

  absl::StatusOr<native::Handle> BuiltinFunction(absl::string_view name) override {
    if (const native::Handle kernel = FindKernel(name); kernel != 0) return kernel;
    return absl::InternalError(absl::StrCat("The cpu device has no kernel ", Quote(name), "."));
  }

  absl::StatusOr<std::unique_ptr<DeviceObject>> CreateEvent() override {
    return std::make_unique<CpuEvent>();
  }

  absl::StatusOr<std::unique_ptr<DeviceGraph>> CreateGraph() override {
    return MakeGraph(executor_, meter_);
  }

  absl::StatusOr<v1::GraphMemory> GetGraphMemory() override { return meter_.figures(); }

  absl::Status TrimGraphMemory() override {
    meter_.Trim();
    return absl::OkStatus();
  }

  absl::Status AttachThread() override { return absl::OkStatus(); }

 private:
  Executor executor_;
  GraphMemoryMeter meter_;
};

}  // namespace

v1::Device Describe() {
  v1::Device device;
  device.set_id("cpu");
  device.set_kind(v1::DEVICE_KIND_CPU);
  device.set_name(absl::StrCat("host, ", Count(std::thread::hardware_concurrency(), "core")));
  v1::Capabilities& capabilities = *device.mutable_capabilities() = CommonCapabilities();
  capabilities.set_total_memory_bytes(HostMemoryBytes());
  capabilities.clear_features();
  for (const int feature : CommonCapabilities().features()) {
    if (feature == v1::FEATURE_USER_KERNELS || feature == v1::FEATURE_SOURCE_MODULES) continue;
    capabilities.add_features(static_cast<v1::Feature>(feature));
  }
  return device;
}

std::unique_ptr<Device> Open() {
  CatchKernelFaults();
  return std::make_unique<CpuDevice>();
}

}  // namespace gpugraph::cpu
