// Modules and libraries, their functions and kernels, and launches.
#include <algorithm>
#include <bit>
#include <cstring>
#include <deque>
#include <span>

#include "tests/client/recorder/stand_in/cuda/cubins.h"
#include "tests/client/recorder/stand_in/cuda/streams.h"

struct CUkern_st : gpugraph::stand_in::Live {
  CUlibrary library = nullptr;
  CUfunction function = nullptr;
};

struct CUfunc_st : gpugraph::stand_in::Live {
  CUmodule module = nullptr;
  gpugraph::stand_in::KernelCode code;
  std::vector<size_t> offsets;
};

struct CUmod_st : gpugraph::stand_in::Live {
  std::deque<CUfunc_st> functions;
  int variable = 0;
};

struct CUlib_st : gpugraph::stand_in::Live {
  std::unique_ptr<CUmod_st> module;
  std::deque<CUkern_st> kernels;
};

namespace gpugraph::stand_in {
namespace {

// A launch may pass either for the other, so each kind's handles are told apart.
struct Loaded {
  std::map<const void*, CUfunction> functions;
  std::map<const void*, CUfunction> kernels;
};

// It outlives the module. What a GPU does with code that was unloaded is not defined.
struct Invocation {
  KernelCode code;
  std::vector<std::vector<char>> values;
  std::vector<void*> arguments;
};

CUfunction Lookup(const std::map<const void*, CUfunction>& handles, const void* handle) {
  const auto found = handles.find(handle);
  return found == handles.end() ? nullptr : found->second;
}

CUfunction FunctionOf(CUfunction handle) { return Lookup(The<Loaded>().functions, handle); }
CUfunction FunctionOf(CUkernel handle) { return Lookup(The<Loaded>().kernels, handle); }

CUmodule Load(const void* image) {
  auto* module = new CUmod_st;
  for (const KernelCode& code : *static_cast<const Image*>(image)) {
    CUfunc_st& function = module->functions.emplace_back();
    function.module = module;
    function.code = code;
    size_t end = 0;
    for (const size_t size : code.parameter_sizes) {
      const size_t alignment = size_t{1} << std::min(std::countr_zero(size), 3);
      end = function.offsets.emplace_back((end + alignment - 1) / alignment * alignment) + size;
    }
    The<Loaded>().functions[&function] = &function;
  }
  AnnounceModule(*static_cast<const Image*>(image), module->serial);
  return module;
}

void Unload(CUmodule module) {
  for (const CUfunc_st& function : module->functions) The<Loaded>().functions.erase(&function);
  delete module;
}

CUresult GetName(CUfunction function, const char** name) {
  return function == nullptr ? CUDA_ERROR_INVALID_HANDLE : Give(name, function->code.symbol);
}

template <typename Params>
CUresult GetParameter(CUfunction function, const Params& p) {
  if (function == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  if (p.paramIndex >= function->offsets.size()) return CUDA_ERROR_INVALID_VALUE;
  Give(p.paramOffset, function->offsets[p.paramIndex]);
  return Give(p.paramSize, function->code.parameter_sizes[p.paramIndex]);
}

const char* PackedArguments(void** extra) {
  for (; extra != nullptr && extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
    if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER) return static_cast<const char*>(extra[1]);
  }
  return nullptr;
}

template <typename Size>
CUgraphNodeParams Launch(CUfunction function, const Size& s, void** arguments, void** extra) {
  return General(CUDA_KERNEL_NODE_PARAMS{function, s.gridDimX, s.gridDimY, s.gridDimZ, s.blockDimX,
                                         s.blockDimY, s.blockDimZ, s.sharedMemBytes, arguments,
                                         extra});
}

}  // namespace

CUresult KeepArguments(Work& work) {
  CUDA_KERNEL_NODE_PARAMS_v3& kernel = work.params.kernel;
  if (FunctionOf(kernel.func) == nullptr) {
    if (kernel.func != nullptr) kernel.kern = reinterpret_cast<CUkernel>(kernel.func);
    kernel.func = FunctionOf(kernel.kern);
  }
  if (kernel.func == nullptr) return CUDA_ERROR_INVALID_HANDLE;
  const auto kept = std::make_shared<Invocation>(Invocation{kernel.func->code});
  const char* packed = PackedArguments(kernel.extra);
  for (size_t i = 0; i < kernel.func->offsets.size(); ++i) {
    if ((packed == nullptr) == (kernel.kernelParams == nullptr)) return CUDA_ERROR_INVALID_VALUE;
    const char* value = packed != nullptr ? packed + kernel.func->offsets[i]
                                          : static_cast<const char*>(kernel.kernelParams[i]);
    kept->arguments.push_back(
        kept->values.emplace_back(value, value + kept->code.parameter_sizes[i]).data());
  }
  kernel.kernelParams = kept->arguments.data();
  kernel.extra = nullptr;
  work.storage = kept;
  return CUDA_SUCCESS;
}

TaskPtr NewKernelTask(const Work& work) {
  const auto kept = std::static_pointer_cast<Invocation>(work.storage);
  return std::make_shared<Task>(
      Task{[kept] { return kept->code.run(kept->arguments.data()); }, kept->code.blocks});
}

GG_CALL(cuModuleLoadData, kDevice) { return Give(p.module, Load(p.image)); }

GG_CALL(cuModuleUnload, kDevice) {
  Unload(p.hmod);
  return CUDA_SUCCESS;
}

GG_CALL(cuModuleGetFunction, kStarted) {
  for (CUfunc_st& function : p.hmod->functions) {
    if (std::strcmp(function.code.symbol, p.name) == 0) return Give(p.hfunc, &function);
  }
  return CUDA_ERROR_NOT_FOUND;
}

GG_CALL(cuModuleGetGlobal, kStarted) {
  if (std::strcmp(p.name, kVariable) != 0) return CUDA_ERROR_NOT_FOUND;
  Give(p.bytes, sizeof(int));
  return Give(p.dptr, reinterpret_cast<CUdeviceptr>(&p.hmod->variable));
}

GG_CALL(cuLibraryLoadData, kStarted) {
  auto* library = new CUlib_st;
  library->module.reset(Load(p.code));
  for (CUfunc_st& function : library->module->functions) {
    CUkern_st& kernel = library->kernels.emplace_back();
    kernel.library = library;
    The<Loaded>().kernels[&kernel] = kernel.function = &function;
  }
  return Give(p.library, library);
}

GG_CALL(cuLibraryUnload, kStarted) {
  for (const CUkern_st& kernel : p.library->kernels) The<Loaded>().kernels.erase(&kernel);
  Unload(p.library->module.release());
  delete p.library;
  return CUDA_SUCCESS;
}

GG_CALL(cuLibraryGetKernel, kStarted) {
  for (CUkern_st& kernel : p.library->kernels) {
    if (std::strcmp(kernel.function->code.symbol, p.name) == 0) return Give(p.pKernel, &kernel);
  }
  return CUDA_ERROR_NOT_FOUND;
}

GG_CALL(cuLibraryGetModule, kDevice) { return Give(p.pMod, p.library->module.get()); }
GG_CALL(cuFuncGetName, kStarted) { return GetName(FunctionOf(p.hfunc), p.name); }
GG_CALL(cuKernelGetName, kStarted) { return GetName(FunctionOf(p.hfunc), p.name); }
GG_CALL(cuFuncGetParamInfo, kStarted) { return GetParameter(FunctionOf(p.func), p); }
GG_CALL(cuKernelGetParamInfo, kStarted) { return GetParameter(FunctionOf(p.kernel), p); }

GG_CALL(cuFuncGetModule, kStarted) {
  return FunctionOf(p.hfunc) == nullptr ? CUDA_ERROR_INVALID_HANDLE : Give(p.hmod, p.hfunc->module);
}

GG_CALL(cuKernelGetLibrary, kStarted) {
  return FunctionOf(p.kernel) == nullptr ? CUDA_ERROR_INVALID_HANDLE
                                         : Give(p.pLib, p.kernel->library);
}

GG_CALL(cuKernelGetFunction, kDevice) {
  return FunctionOf(p.kernel) == nullptr ? CUDA_ERROR_INVALID_HANDLE
                                         : Give(p.pFunc, p.kernel->function);
}

GG_STREAM_CALL(cuLaunchKernel, _ptsz, kDevice) {
  return Submit(p.hStream, Launch(p.f, p, p.kernelParams, p.extra));
}

GG_STREAM_CALL(cuLaunchKernelEx, _ptsz, kDevice) {
  GG_TRY(Submit(p.config->hStream, Launch(p.f, *p.config, p.kernelParams, p.extra)));
  const CUstream_st& stream = StreamOf(p.config->hStream);
  for (const CUlaunchAttribute& one : std::span(p.config->attrs, p.config->numAttrs)) {
    if (stream.capture != nullptr) stream.ends[0]->work.attributes[one.id] = one.value;
  }
  return CUDA_SUCCESS;
}

GG_STREAM_CALL(cuLaunchHostFunc, _ptsz, kDevice) {
  return Submit(p.hStream, {.type = CU_GRAPH_NODE_TYPE_HOST, .host = {p.fn, p.userData}});
}

}  // namespace gpugraph::stand_in
