// What the cuda and cpu devices both do. They only translate: the rules and a graph's life cycle
// sit above, in the planner and in LiveGraph.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "absl/types/span.h"
#include "core/model/footprint.h"
#include "core/native/native_node.h"
#include "core/native/timed_runs.h"
#include "core/native/touched.h"
#include "gpugraph/v1/resources.pb.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph {

// Something on a device that is released when this is destroyed.
class DeviceObject {
 public:
  DeviceObject() = default;
  DeviceObject(const DeviceObject&) = delete;
  DeviceObject& operator=(const DeviceObject&) = delete;
  virtual ~DeviceObject() = default;

  virtual native::Handle handle() const = 0;
};

// Its handle is its address, or its array. Callers keep within its size.
class DeviceMemory : public DeviceObject {
 public:
  virtual absl::Status Write(uint64_t offset, absl::string_view data) = 0;
  virtual absl::Status Read(uint64_t offset, absl::Span<char> data) = 0;
  // Sets a byte to 1 for a launch that is running, which Write may wait for.
  virtual void Signal(uint64_t offset) { Write(offset, "\1").IgnoreError(); }
};

using SharedMemories = std::vector<std::shared_ptr<DeviceMemory>>;

struct LoadedModule {
  std::unique_ptr<DeviceObject> code;
  // One for each of the described kernels.
  std::vector<native::Handle> functions;
  // The source of a kernel's instruction, by its symbol and offset. Null unless that is kept.
  std::function<v1::SourceLocation(const std::string&, uint64_t)> locate;
};

struct LaunchMeasures {
  // After a failure they have no runs.
  std::vector<MeasuredKernel> kernels;
  // Those that were running, if the launch faulted on an illegal address.
  std::vector<RunningKernel> at_bad_access;
};

// What it takes to walk a graph and its bodies.
class GraphSource {
 public:
  virtual ~GraphSource() = default;

  virtual absl::Status GetNode(native::Handle handle, native::Node& node) const = 0;
  // In order of creation.
  virtual absl::StatusOr<std::vector<native::Handle>> GetNodes(native::Handle body) const = 0;
};

// A graph and at most one instance of it. Its handle is that of its top-level body.
class DeviceGraph : public DeviceObject, public GraphSource {
 public:
  virtual absl::StatusOr<native::Handle> CreateCondition(uint32_t default_value) = 0;
  // A body that is filled first and given to a child node afterwards, as memory nodes require.
  virtual absl::StatusOr<native::Handle> CreateBody() = 0;
  // Fills in what the device chooses: an allocation's address, a container's bodies.
  virtual absl::StatusOr<native::Handle> AddNode(native::Handle body,
                                                 absl::Span<const native::Dependency> dependencies,
                                                 native::Node& node) = 0;
  // Changes the graph, not its instance. Kernel attributes stay as they are.
  virtual absl::Status SetNode(native::Handle handle, const native::Node& node) = 0;

  virtual absl::Status GetDependencies(native::Handle node,
                                       std::vector<native::Dependency>& dependencies) const = 0;
  virtual absl::StatusOr<uint32_t> CountDependents(native::Handle node) const = 0;
  virtual absl::StatusOr<std::vector<native::Handle>> GetRoots(native::Handle body) const = 0;
  virtual absl::StatusOr<uint64_t> CountEdges(native::Handle body) const = 0;

  // Every node of a new instance is enabled. `culprit` is set if a failure names a node.
  virtual absl::Status Instantiate(native::Handle& culprit) = 0;
  virtual void DropInstance() = 0;
  // Gives the instance one node's new parameters.
  virtual absl::Status UpdateNode(native::Handle handle, const native::Node& node) = 0;
  // Gives the instance all of the graph's parameters, which takes longer and allows more.
  virtual absl::Status UpdateAll() = 0;
  // For a kernel or a copy.
  virtual absl::Status SetEnabled(native::Handle node, bool enabled) = 0;
  virtual absl::Status Upload() = 0;

  // Returns the time on the device. After a failure with the reason kKernelFault, only the reading
  // of host memory still works, on any of the device's objects.
  virtual absl::StatusOr<absl::Duration> Launch(uint32_t repeat) = 0;
  // Times `launches` launches of an instance that `instantiate` makes. Drop it afterwards.
  // Returns each launch's runs of kernels, copies and memsets.
  virtual absl::StatusOr<std::vector<std::vector<DeviceRun>>> Time(
      uint32_t launches, absl::FunctionRef<absl::Status()> instantiate) = 0;
  // Notes what kernels touch in the one launch that `launch` makes. Most devices cannot.
  virtual absl::Status Measure(absl::FunctionRef<absl::Status()> launch, LaunchMeasures& seen);
};

// One context on one device. It must outlive its objects.
class Device {
 public:
  virtual ~Device() = default;

  // Zeroed.
  virtual absl::StatusOr<std::unique_ptr<DeviceMemory>> Allocate(
      const v1::SnapshotBuffer& buffer) = 0;
  // Fills `described` with the kernels, and with the compiler's log even if it fails.
  virtual absl::StatusOr<LoadedModule> LoadModule(const v1::ModuleSpec& spec,
                                                  v1::Module& described) = 0;
  virtual absl::StatusOr<native::Handle> BuiltinFunction(absl::string_view name) = 0;
  virtual absl::StatusOr<std::unique_ptr<DeviceObject>> CreateEvent() = 0;
  virtual absl::StatusOr<std::unique_ptr<DeviceGraph>> CreateGraph() = 0;

  // These three are for capsules, and a device need not have them.
  // Zeroed device memory at exactly these addresses, or ALREADY_EXISTS if any is taken.
  virtual absl::StatusOr<SharedMemories> AllocateAt(absl::Span<const ByteRange> ranges);
  // Loads only the kernels whose symbols `wanted` has, and adds the sizes of their parameters.
  virtual absl::StatusOr<LoadedModule> LoadCubin(const std::string& cubin, v1::Module& wanted);
  virtual absl::StatusOr<std::unique_ptr<DeviceMemory>> OpenVariable(const DeviceObject& module,
                                                                     const std::string& symbol,
                                                                     uint64_t size);
  // Tells a profiler that watches this process where to start, and to stop.
  virtual void SetProfiled(bool /*on*/) {}

  // Makes copies into this host memory quicker, if it can. The memory must outlast the device.
  virtual void Pin(absl::Span<char> /*memory*/) {}

  virtual absl::StatusOr<v1::GraphMemory> GetGraphMemory() = 0;
  virtual absl::Status TrimGraphMemory() = 0;
  // For a thread other than the one that opened the device, before it calls anything else.
  virtual absl::Status AttachThread() = 0;
};

// Whether the kernel's NVIDIA driver is there, whatever libraries are.
bool HostHasGpu();

// The objects that this process has made on its device, and those that it has released.
struct ObjectCounts {
  uint64_t created = 0;
  uint64_t released = 0;
};

ObjectCounts& ProcessObjectCounts();

}  // namespace gpugraph
