#include "core/device/cuda/compiler/nvrtc.h"

#include <nvrtc.h>

#include <algorithm>
#include <map>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"
#include "core/device/cuda/driver/library.h"

namespace gpugraph::cuda {

namespace {

// NVRTC has no standard library. The toolkit's cuda/std stands in for its usual headers.
std::map<std::string, std::string> StandardHeaders() {
  std::map<std::string, std::string> headers = {{"stdio.h", ""},
                                                {"cstdio", "namespace std { using ::printf; }"}};
  const auto stand_in = [](absl::string_view name) {
    return absl::StrCat("#include <cuda/std/", name,
                        ">\nnamespace cuda { namespace std {} }"
                        "\nnamespace std { using namespace ::cuda::std; }\n");
  };
  for (const std::string name : {"assert", "limits", "math", "stddef", "stdint"}) {
    headers[name + ".h"] = headers["c" + name] = stand_in("c" + name);
  }
  for (const char* name : {"array", "complex", "limits", "type_traits"})
    headers[name] = stand_in(name);
  // Under NVRTC, cuda/std/cfloat is empty.
  for (const auto& [name, value] : {std::pair("FLT_MIN", "0x1p-126F"),
                                    {"FLT_MAX", "0x1.fffffep127F"},
                                    {"FLT_EPSILON", "0x1p-23F"},
                                    {"DBL_MIN", "0x1p-1022"},
                                    {"DBL_MAX", "0x1.fffffffffffffp1023"},
                                    {"DBL_EPSILON", "0x1p-52"}}) {
    absl::StrAppend(&headers["cfloat"], "#undef ", name, "\n#define ", name, " ", value, "\n");
  }
  headers["float.h"] = headers["cfloat"];
  return headers;
}

constexpr char kIncludeHint[] =
    "Source can include only the CUDA toolkit's headers, if the server has them: "
    "<cuda/std/utility> "
    "in place of <utility>, for example. Paste a header of your own into the source.";

}  // namespace

struct Nvrtc::Api {
  void* library;

  GG_LIBRARY_FUNCTION(nvrtcVersion);
  GG_LIBRARY_FUNCTION(nvrtcCreateProgram);
  GG_LIBRARY_FUNCTION(nvrtcAddNameExpression);
  GG_LIBRARY_FUNCTION(nvrtcCompileProgram);
  GG_LIBRARY_FUNCTION(nvrtcGetErrorString);
  GG_LIBRARY_FUNCTION(nvrtcGetProgramLogSize);
  GG_LIBRARY_FUNCTION(nvrtcGetProgramLog);
  GG_LIBRARY_FUNCTION(nvrtcGetCUBINSize);
  GG_LIBRARY_FUNCTION(nvrtcGetCUBIN);
  GG_LIBRARY_FUNCTION(nvrtcGetLoweredName);
};

absl::StatusOr<Nvrtc> Nvrtc::Load(int driver_major) {
  const Api api{OpenToolkitLibrary("nvrtc", driver_major)};
  if (api.library == nullptr) return absl::FailedPreconditionError("NVRTC is not installed.");
  const std::filesystem::path folder = FolderOf(reinterpret_cast<void*>(api.nvrtcVersion));

  // NVRTC asks for this by name in its first compile, and then finds it loaded.
  int major = 0;
  int minor = 0;
  api.nvrtcVersion(&major, &minor);
  const std::string builtins = absl::StrCat("libnvrtc-builtins.so.", major, ".", minor);
  if (dlopen((folder / builtins).c_str(), RTLD_NOW) == nullptr) dlopen(builtins.c_str(), RTLD_NOW);

  Nvrtc nvrtc;
  nvrtc.api_ = std::make_shared<Api>(api);
  std::error_code absent;
  if (std::filesystem::exists(folder / "../include/cuda_fp16.h", absent)) {
    nvrtc.headers_ = std::filesystem::canonical(folder / "../include", absent);
  }
  return nvrtc;
}

// The program is never destroyed: the process ends next.
absl::Status Nvrtc::Compile(const internal::CompileRequest& request,
                            internal::CompileReply& reply) const {
  const std::map<std::string, std::string> standard = StandardHeaders();
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const auto& [name, text] : standard) {
    names.push_back(name.c_str());
    texts.push_back(text.c_str());
  }
  nvrtcProgram program = nullptr;
  nvrtcResult result = api_->nvrtcCreateProgram(&program, request.source().c_str(), "module.cu",
                                                names.size(), texts.data(), names.data());
  if (result != NVRTC_SUCCESS) return absl::InternalError(api_->nvrtcGetErrorString(result));
  for (const std::string& name : request.expressions()) {
    api_->nvrtcAddNameExpression(program, name.c_str());
  }

  std::vector<std::string> options;
  if (!headers_.empty()) {
    options = {"--include-path=" + headers_.string(),
               "--include-path=" + (headers_ / "cccl").string()};
  }
  options.insert(options.end(), request.options().begin(), request.options().end());
  std::vector<const char*> arguments(options.size());
  std::ranges::transform(options, arguments.begin(), &std::string::c_str);
  result = api_->nvrtcCompileProgram(program, arguments.size(), arguments.data());

  size_t size = 0;
  api_->nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  api_->nvrtcGetProgramLog(program, log.data());
  reply.set_log(Shorten(absl::StripAsciiWhitespace(log.c_str()), kMaxLogBytes));
  if (result != NVRTC_SUCCESS) {
    if (absl::StrContains(log, "open source file"))
      absl::StrAppend(reply.mutable_log(), "\n", kIncludeHint);
    const bool no_memory = result == NVRTC_ERROR_OUT_OF_MEMORY ||
                           absl::StrContains(log, "error: out of memory") ||
                           absl::StrContains(log, "Memory allocation failure");
    return no_memory ? absl::ResourceExhaustedError("")
                     : Invalid(api_->nvrtcGetErrorString(result));
  }

  api_->nvrtcGetCUBINSize(program, &size);
  reply.mutable_cubin()->resize(size);
  if (size != 0) api_->nvrtcGetCUBIN(program, reply.mutable_cubin()->data());
  for (const std::string& name : request.expressions()) {
    const char* symbol = nullptr;
    api_->nvrtcGetLoweredName(program, name.c_str(), &symbol);
    reply.add_symbols(symbol == nullptr ? "" : symbol);
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::cuda
