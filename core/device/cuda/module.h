// Loading code, and learning what its kernels take.
#pragma once

#include "core/device/cuda/compiler.h"
#include "core/device/cuda/driver/driver.h"

namespace gpugraph::cuda {

using OwnedModule = Owned<CUmodule, &DriverApi::cuModuleUnload>;

absl::StatusOr<OwnedModule> LoadBuiltinModule();
// As Device::LoadModule.
absl::StatusOr<LoadedModule> LoadUserModule(const v1::ModuleSpec& spec, const v1::Device& device,
                                            const CompileLimits& limits, v1::Module& described);

// As Device::LoadCubin.
absl::StatusOr<LoadedModule> LoadSomeKernels(const std::string& cubin, v1::Module& wanted);

}  // namespace gpugraph::cuda
