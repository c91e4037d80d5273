#include "core/device/inventory.h"

#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph {

absl::Status Inventory::CreateBuffer(const v1::SnapshotBuffer& description) {
  GG_ASSIGN_OR_RETURN(auto memory, device_->Allocate(description));
  AddBuffer(description, std::move(memory));
  return absl::OkStatus();
}

absl::StatusOr<const Inventory::Buffer*> Inventory::FindBuffer(const std::string& name) const {
  const auto found = buffers_.find(name);
  if (found != buffers_.end()) return &found->second;
  return absl::InternalError(absl::StrCat("The worker has no buffer ", Quote(name), "."));
}

uint64_t Inventory::buffer_bytes() const {
  uint64_t bytes = 0;
  for (const auto& [name, buffer] : buffers_) bytes += buffer.description.size_bytes();
  return bytes;
}

absl::Status Inventory::LoadModule(const v1::ModuleSpec& spec, v1::Module& described) {
  GG_ASSIGN_OR_RETURN(LoadedModule loaded, device_->LoadModule(spec, described));
  AddModule(spec.name(), std::move(loaded), described);
  return absl::OkStatus();
}

void Inventory::AddModule(const std::string& name, LoadedModule loaded,
                          const v1::Module& described) {
  Module& module = modules_[name];
  module.code = std::move(loaded.code);
  module.locate = std::move(loaded.locate);
  for (int i = 0; i < described.kernels_size(); ++i) {
    const v1::KernelSignature& kernel = described.kernels(i);
    module.functions[kernel.symbol()] = loaded.functions[i];
    functions_[loaded.functions[i]] = {name, kernel.name(),
                                       kernel.symbol() == kernel.name() ? "" : kernel.symbol()};
  }
}

v1::SourceLocation Inventory::Locate(const v1::KernelParameters& kernel, uint64_t offset) const {
  const Module& module = modules_.at(kernel.module());
  if (!module.locate) return {};
  return module.locate(kernel.symbol().empty() ? kernel.function() : kernel.symbol(), offset);
}

void Inventory::DeleteModule(const std::string& name) {
  for (const auto& [symbol, handle] : modules_[name].functions) functions_.erase(handle);
  modules_.erase(name);
}

absl::StatusOr<native::Handle> Inventory::FindFunction(const v1::KernelParameters& kernel) {
  auto& functions = modules_[kernel.module()].functions;
  const auto found = functions.find(kernel.symbol().empty() ? kernel.function() : kernel.symbol());
  if (found != functions.end()) return found->second;
  if (!kernel.built_in()) {
    return absl::InternalError(absl::StrCat("The worker has no ", Quote(kernel.function()), "."));
  }
  GG_ASSIGN_OR_RETURN(const native::Handle handle, device_->BuiltinFunction(kernel.function()));
  functions_[handle] = {.name = kernel.function()};
  return functions[kernel.function()] = handle;
}

const Inventory::Function* Inventory::FunctionOf(native::Handle handle) const {
  const auto found = functions_.find(handle);
  return found == functions_.end() ? nullptr : &found->second;
}

absl::StatusOr<std::shared_ptr<DeviceObject>> Inventory::ShareEvent(const std::string& name) {
  if (std::shared_ptr<DeviceObject> held = events_[name].lock()) return held;
  if (events_.size() > 2 * events_after_sweep_) {
    absl::erase_if(events_, [](const auto& entry) { return entry.second.expired(); });
    events_after_sweep_ = events_.size();
  }
  GG_ASSIGN_OR_RETURN(std::shared_ptr<DeviceObject> event, device_->CreateEvent());
  events_[name] = event;
  return event;
}

}  // namespace gpugraph
