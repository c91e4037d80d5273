// A context's buffers, modules and events on its device, by name and by handle.
#pragma once

#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/container/node_hash_map.h"
#include "core/device/device.h"

namespace gpugraph {

// The daemon has checked every request against its catalog, so names are known to be valid here.
class Inventory {
 public:
  struct Buffer {
    v1::SnapshotBuffer description;
    std::shared_ptr<DeviceMemory> memory;
  };
  struct Function {
    std::string module;
    std::string name;
    std::string symbol;
  };

  explicit Inventory(std::unique_ptr<Device> device) : device_(std::move(device)) {}

  Device& device() { return *device_; }

  absl::Status CreateBuffer(const v1::SnapshotBuffer& description);
  void AddBuffer(const v1::SnapshotBuffer& description, std::shared_ptr<DeviceMemory> memory) {
    buffers_[description.name()] = {description, std::move(memory)};
  }
  void DeleteBuffer(const std::string& name) { buffers_.erase(name); }
  absl::StatusOr<const Buffer*> FindBuffer(const std::string& name) const;
  const absl::node_hash_map<std::string, Buffer>& buffers() const { return buffers_; }
  uint64_t buffer_bytes() const;

  absl::Status LoadModule(const v1::ModuleSpec& spec, v1::Module& described);
  void AddModule(const std::string& name, LoadedModule loaded, const v1::Module& described);
  void DeleteModule(const std::string& name);
  absl::StatusOr<native::Handle> FindFunction(const v1::KernelParameters& kernel);
  // Null for a handle that did not come from FindFunction.
  const Function* FunctionOf(native::Handle handle) const;
  // Of the instruction at `offset` in a kernel. It has no line if that is not known.
  v1::SourceLocation Locate(const v1::KernelParameters& kernel, uint64_t offset) const;

  // An event lives for as long as some graph holds it.
  absl::StatusOr<std::shared_ptr<DeviceObject>> ShareEvent(const std::string& name);

 private:
  struct Module {
    std::unique_ptr<DeviceObject> code;
    absl::flat_hash_map<std::string, native::Handle> functions;  // by symbol
    decltype(LoadedModule::locate) locate;
  };

  std::unique_ptr<Device> device_;
  absl::node_hash_map<std::string, Buffer> buffers_;
  // The built-in kernels that have been used are the module "".
  absl::flat_hash_map<std::string, Module> modules_;
  absl::node_hash_map<native::Handle, Function> functions_;
  absl::flat_hash_map<std::string, std::weak_ptr<DeviceObject>> events_;
  size_t events_after_sweep_ = 0;
};

}  // namespace gpugraph
