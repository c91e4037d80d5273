#include "core/device/cuda/cuda_device.h"

#include "core/base/text.h"
#include "core/device/cuda/compiler.h"
#include "core/device/cuda/cuda_graph.h"
#include "core/device/cuda/fixed_memory.h"
#include "core/device/cuda/memory.h"
#include "core/device/cuda/module.h"
#include "core/device/driver_needs.h"

namespace gpugraph::cuda {
namespace {

class CudaEvent final : public DeviceObject {
 public:
  explicit CudaEvent(CUevent event) : event_(event) {}
  native::Handle handle() const override { return native::ToHandle(event_.get()); }

 private:
  Owned<CUevent, &DriverApi::cuEventDestroy> event_;
};

class CudaDevice final : public Device {
 public:
  CudaDevice(GpuContext gpu, OwnedModule builtins, const CompileLimits& limits)
      : gpu_(std::move(gpu)), builtins_(std::move(builtins)), limits_(limits) {}

  absl::StatusOr<std::unique_ptr<DeviceMemory>> Allocate(
      const v1::SnapshotBuffer& buffer) override {
    return AllocateMemory(buffer);
  }

  absl::StatusOr<LoadedModule> LoadModule(const v1::ModuleSpec& spec,
                                          v1::Module& described) override {
    return LoadUserModule(gpu_.meter == nullptr ? spec : WithLines(spec), gpu_.description, limits_,
                          described);
  }

  absl::StatusOr<native::Handle> BuiltinFunction(absl::string_view name) override {
    CUfunction function = nullptr;
    GG_CU_OR_RETURN(cuModuleGetFunction, &function, builtins_.get(),
                    absl::StrCat("gpugraph_", name).c_str());
    return native::ToHandle(function);
  }

  absl::StatusOr<std::unique_ptr<DeviceObject>> CreateEvent() override {
    CUevent event = nullptr;
    GG_CU_OR_RETURN(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    return std::make_unique<CudaEvent>(event);
  }

  absl::StatusOr<std::unique_ptr<DeviceGraph>> CreateGraph() override { return MakeGraph(gpu_); }

  absl::StatusOr<SharedMemories> AllocateAt(absl::Span<const ByteRange> ranges) override {
    return AllocateFixedMemory(gpu_.device, ranges);
  }

  absl::StatusOr<LoadedModule> LoadCubin(const std::string& cubin, v1::Module& wanted) override {
    return LoadSomeKernels(cubin, wanted);
  }

  absl::StatusOr<std::unique_ptr<DeviceMemory>> OpenVariable(const DeviceObject& module,
                                                             const std::string& symbol,
                                                             uint64_t size) override {
    CUdeviceptr address = 0;
    size_t has = 0;
    GG_CU_OR_RETURN(cuModuleGetGlobal, &address, &has,
                    native::FromHandle<CUmodule>(module.handle()), symbol.c_str());
    if (has != size) return Invalid("The variable ", Quote(symbol), " has another size.");
    return MemoryAt(address, nullptr);
  }

  void SetProfiled(bool on) override { (on ? Driver().StartProfiler : Driver().StopProfiler)(); }

  void Pin(absl::Span<char> memory) override {
    GG_CU(cuMemHostRegister, memory.data(), memory.size(), 0).IgnoreError();
  }

  absl::StatusOr<v1::GraphMemory> GetGraphMemory() override {
    absl::Status status;
    const auto read = [&](CUgraphMem_attribute attribute) {
      cuuint64_t bytes = 0;
      status.Update(GG_CU(cuDeviceGetGraphMemAttribute, gpu_.device, attribute, &bytes));
      return bytes;
    };
    v1::GraphMemory memory;
    memory.set_used_bytes(read(CU_GRAPH_MEM_ATTR_USED_MEM_CURRENT));
    memory.set_used_high_bytes(read(CU_GRAPH_MEM_ATTR_USED_MEM_HIGH));
    memory.set_reserved_bytes(read(CU_GRAPH_MEM_ATTR_RESERVED_MEM_CURRENT));
    memory.set_reserved_high_bytes(read(CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH));
    GG_RETURN_IF_ERROR(status);
    return memory;
  }

  absl::Status TrimGraphMemory() override { return GG_CU(cuDeviceGraphMemTrim, gpu_.device); }

  absl::Status AttachThread() override { return GG_CU(cuCtxSetCurrent, gpu_.context); }

 private:
  GpuContext gpu_;
  OwnedModule builtins_;
  CompileLimits limits_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Device>> Open(const v1::Device& described,
                                             const CompileLimits& limits, bool measure_accesses) {
  if (Driver().library == nullptr) return absl::FailedPreconditionError("The driver is gone.");
  GpuContext gpu{described};
  if (measure_accesses) {
    GG_ASSIGN_OR_RETURN(gpu.meter, AccessMeter::Start(nullptr, meter::Depth::kInstructions));
  }
  GG_CU_OR_RETURN(cuInit, 0);
  GG_CU_OR_RETURN(cuDeviceGet, &gpu.device, 0);
  GG_CU_OR_RETURN(cuDevicePrimaryCtxRetain, &gpu.context, gpu.device);
  GG_CU_OR_RETURN(cuCtxSetCurrent, gpu.context);
  GG_CU_OR_RETURN(cuStreamCreate, &gpu.stream, CU_STREAM_NON_BLOCKING);
  GG_CU_OR_RETURN(cuEventCreate, &gpu.launch_start, CU_EVENT_DEFAULT);
  GG_CU_OR_RETURN(cuEventCreate, &gpu.launch_end, CU_EVENT_DEFAULT);
  absl::StatusOr<OwnedModule> builtins = LoadBuiltinModule();
  if (!builtins.ok()) {
    GG_RETURN_IF_ERROR(CheckRunsOurKernels(described, CUDA_VERSION));
    return builtins.status();
  }
  return std::make_unique<CudaDevice>(std::move(gpu), *std::move(builtins), limits);
}

}  // namespace gpugraph::cuda
