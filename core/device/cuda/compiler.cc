#include "core/device/cuda/compiler.h"

#include <nvrtc.h>

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/device/cuda/library.h"
#include "core/graph/signature.h"

namespace gpugraph::cuda {
namespace {

// NVRTC knows the handle's type, but not the function that sets it.
constexpr char kPrelude[] =
    "extern \"C\" __device__ void cudaGraphSetConditional(cudaGraphConditionalHandle, unsigned);\n";

struct NvrtcApi {
  void* library;

  GG_LIBRARY_FUNCTION(nvrtcCreateProgram);
  GG_LIBRARY_FUNCTION(nvrtcDestroyProgram);
  GG_LIBRARY_FUNCTION(nvrtcAddNameExpression);
  GG_LIBRARY_FUNCTION(nvrtcCompileProgram);
  GG_LIBRARY_FUNCTION(nvrtcGetErrorString);
  GG_LIBRARY_FUNCTION(nvrtcGetProgramLogSize);
  GG_LIBRARY_FUNCTION(nvrtcGetProgramLog);
  GG_LIBRARY_FUNCTION(nvrtcGetCUBINSize);
  GG_LIBRARY_FUNCTION(nvrtcGetCUBIN);
  GG_LIBRARY_FUNCTION(nvrtcGetLoweredName);
};

struct Job {
  std::string target;  // "sm" for a cubin, "compute" to stop at PTX
  std::string epilogue;
  std::vector<std::string> expressions;
};

struct Output {
  std::string cubin;
  std::vector<std::string> symbols;  // one for each expression
};

std::vector<std::string> OptionsFor(const v1::ModuleSpec& spec, const v1::Device& device,
                                    const Job& job, const NvrtcApi& nvrtc) {
  const v1::Version& compute = device.capabilities().compute_capability();
  std::vector<std::string> options = {
      absl::StrCat("--gpu-architecture=", job.target, "_", compute.major(), compute.minor())};
  // The toolkit's headers, such as cuda_fp16.h, where it is installed whole.
  const auto include = FolderOf(reinterpret_cast<void*>(nvrtc.nvrtcCompileProgram)) / "../include";
  options.push_back("--include-path=" + include.string());
  options.push_back("--include-path=" + (include / "cccl").string());
  options.insert(options.end(), spec.options().begin(), spec.options().end());
  return options;
}

absl::StatusOr<Output> RunNvrtc(const v1::ModuleSpec& spec, const v1::Device& device,
                                const Job& job, std::string& log) {
  static const NvrtcApi nvrtc{OpenToolkitLibrary("nvrtc", device.cuda_version().major())};
  if (nvrtc.library == nullptr) return absl::FailedPreconditionError("NVRTC is not installed.");

  const std::string file = spec.location().file().empty() ? spec.name() : spec.location().file();
  const std::string source =
      absl::StrCat(kPrelude, "#line ", std::max(spec.location().line(), 1U), " \"",
                   absl::Utf8SafeCEscape(file), "\"\n", spec.source(), "\n", job.epilogue);
  nvrtcProgram program = nullptr;
  nvrtcResult result =
      nvrtc.nvrtcCreateProgram(&program, source.c_str(), "module.cu", 0, nullptr, nullptr);
  if (result != NVRTC_SUCCESS) return absl::InternalError(nvrtc.nvrtcGetErrorString(result));
  const absl::Cleanup destroy = [&] { nvrtc.nvrtcDestroyProgram(&program); };
  for (const std::string& name : job.expressions)
    nvrtc.nvrtcAddNameExpression(program, name.c_str());

  const std::vector<std::string> options = OptionsFor(spec, device, job, nvrtc);
  std::vector<const char*> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), &std::string::c_str);
  result = nvrtc.nvrtcCompileProgram(program, arguments.size(), arguments.data());

  size_t size = 0;
  nvrtc.nvrtcGetProgramLogSize(program, &size);
  log.resize(size);
  nvrtc.nvrtcGetProgramLog(program, log.data());
  log = Shorten(absl::StripAsciiWhitespace(log.c_str()), kMaxLogBytes);
  if (result != NVRTC_SUCCESS) return Invalid(nvrtc.nvrtcGetErrorString(result));

  Output output;
  nvrtc.nvrtcGetCUBINSize(program, &size);
  output.cubin.resize(size);
  if (size != 0) nvrtc.nvrtcGetCUBIN(program, output.cubin.data());
  for (const std::string& name : job.expressions) {
    const char* symbol = nullptr;
    nvrtc.nvrtcGetLoweredName(program, name.c_str(), &symbol);
    output.symbols.emplace_back(symbol == nullptr ? "" : symbol);
  }
  return output;
}

}  // namespace

absl::StatusOr<Compiled> Compile(const v1::ModuleSpec& spec, const v1::Device& device,
                                 std::string& log) {
  const Job job{"sm", "", {spec.templates().begin(), spec.templates().end()}};
  GG_ASSIGN_OR_RETURN(Output output, RunNvrtc(spec, device, job, log));
  if (output.cubin.empty()) return Invalid("The options leave the compiler with no cubin to make.");
  Compiled compiled{std::move(output.cubin)};
  for (size_t i = 0; i < job.expressions.size(); ++i) {
    compiled.template_names[output.symbols[i]] = job.expressions[i];
  }
  return compiled;
}

absl::flat_hash_map<std::string, std::vector<v1::KernelParameter>> AskForParameters(
    const v1::ModuleSpec& spec, const v1::Device& device, const std::vector<std::string>& kernels) {
  absl::flat_hash_map<std::string, std::vector<v1::KernelParameter>> parameters;
  if (kernels.empty()) return parameters;
  // A template's mangled name spells out the type that it was instantiated with.
  Job job{"compute", "template <typename Kernel> __global__ void gpugraph_probe() {}\n"};
  for (const std::string& kernel : kernels) {
    job.expressions.push_back(absl::StrCat("gpugraph_probe<decltype(::", kernel, ")>"));
  }
  std::string log;
  const absl::StatusOr<Output> output = RunNvrtc(spec, device, job, log);
  for (size_t i = 0; output.ok() && i < kernels.size(); ++i) {
    if (auto found = ParametersOfProbe(output->symbols[i])) parameters[kernels[i]] = *found;
  }
  return parameters;
}

}  // namespace gpugraph::cuda
