#include "core/device/cuda/compiler.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "core/base/descriptor.h"
#include "core/base/error.h"
#include "core/base/program.h"
#include "core/base/spawn.h"
#include "core/base/text.h"
#include "core/model/signature.h"
#include "gpugraph/internal/compiler.pb.h"

namespace gpugraph::cuda {
namespace {

// NVRTC knows the handle's type from 12.3 on, but not the function that sets it. Before that, it
// cannot link the function either.
constexpr char kPrelude[] = R"(
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 3
typedef unsigned long long cudaGraphConditionalHandle;
#define cudaGraphSetConditional(...) \
  static_assert(false, "cudaGraphSetConditional needs NVRTC 12.3 or later on the server")
#else
extern "C" __device__ void cudaGraphSetConditional(cudaGraphConditionalHandle, unsigned);
#endif
)";

// `target` is "sm" for a cubin, or "compute" to stop at PTX.
internal::CompileRequest RequestFor(const v1::ModuleSpec& spec, const v1::Device& device,
                                    const CompileLimits& limits, absl::string_view target) {
  const v1::Version& compute = device.capabilities().compute_capability();
  internal::CompileRequest request;
  request.set_driver_major(device.cuda_version().major());
  request.set_source(absl::StrCat(kPrelude, "#line ", std::max(spec.location().line(), 1U), " \"",
                                  absl::Utf8SafeCEscape(SourceName(spec)), "\"\n", spec.source(),
                                  "\n"));
  request.add_options(
      absl::StrCat("--gpu-architecture=", target, "_", compute.major(), compute.minor()));
  request.mutable_options()->MergeFrom(spec.options());
  request.set_time_limit_nanos(absl::ToInt64Nanoseconds(limits.time));
  request.set_memory_limit_bytes(limits.memory_bytes);
  return request;
}

absl::Status RunCompiler(const internal::CompileRequest& request, internal::CompileReply& reply) {
  // Unlike pipes these never fill, so neither needs polling.
  const Descriptor input(memfd_create("gpugraph-source", MFD_CLOEXEC));
  const Descriptor output(memfd_create("gpugraph-cubin", MFD_CLOEXEC));
  if (!output.valid() || !request.SerializeToFileDescriptor(input.get())) {
    return absl::ErrnoToStatus(errno, "Cannot hand the source to the compiler");
  }
  lseek(input.get(), 0, SEEK_SET);

  const std::string program = ProgramDirectory() / "gpugraph-compiler";
  const absl::StatusOr<pid_t> child =
      Spawn({program}, {.descriptors = {{STDIN_FILENO, input.get()}, {STDOUT_FILENO, output.get()}},
                        .close_the_rest = true});
  if (!child.ok()) {
    return absl::InternalError(
        absl::StrCat("Cannot start ", program, ": ", child.status().message(), "."));
  }
  const int ending = AwaitExit(*child);
  lseek(output.get(), 0, SEEK_SET);
  if (ending != 0 || !reply.ParseFromFileDescriptor(output.get())) {
    return absl::InternalError("gpugraph-compiler ended with no answer.");
  }
  return {static_cast<absl::StatusCode>(reply.code()), reply.message()};
}

}  // namespace

const std::string& SourceName(const v1::ModuleSpec& spec) {
  return spec.location().file().empty() ? spec.name() : spec.location().file();
}

v1::ModuleSpec WithLines(v1::ModuleSpec spec) {
  for (const char* option : {"-lineinfo", "--generate-line-info", "-G", "--device-debug"}) {
    if (std::ranges::count(spec.options(), option) != 0) return spec;
  }
  spec.add_options("--generate-line-info");
  return spec;
}

absl::StatusOr<Compiled> Compile(const v1::ModuleSpec& spec, const v1::Device& device,
                                 const CompileLimits& limits, std::string& log) {
  internal::CompileRequest request = RequestFor(spec, device, limits, "sm");
  *request.mutable_expressions() = spec.templates();
  internal::CompileReply reply;
  const absl::Status status = RunCompiler(request, reply);
  // It goes into a protobuf string, and source can make the compiler print any byte.
  log = reply.log();
  if (!IsUtf8(log)) std::ranges::replace_if(log, std::not_fn(absl::ascii_isascii), '?');
  GG_RETURN_IF_ERROR(status);
  if (reply.cubin().empty())
    return Invalid("The options leave the compiler with no cubin to make.");
  Compiled compiled{std::move(*reply.mutable_cubin())};
  for (int i = 0; i < std::min(reply.symbols_size(), spec.templates_size()); ++i) {
    compiled.template_names[reply.symbols(i)] = spec.templates(i);
  }
  return compiled;
}

absl::flat_hash_map<std::string, std::vector<v1::KernelParameter>> AskForParameters(
    const v1::ModuleSpec& spec, const v1::Device& device, const CompileLimits& limits,
    const std::vector<std::string>& kernels) {
  absl::flat_hash_map<std::string, std::vector<v1::KernelParameter>> parameters;
  if (kernels.empty()) return parameters;
  // A template's mangled name spells out the type that it was instantiated with.
  internal::CompileRequest request = RequestFor(spec, device, limits, "compute");
  *request.mutable_source() += "template <typename Kernel> __global__ void gpugraph_probe() {}\n";
  for (const std::string& kernel : kernels) {
    request.add_expressions(absl::StrCat("gpugraph_probe<decltype(::", kernel, ")>"));
  }
  internal::CompileReply reply;
  if (!RunCompiler(request, reply).ok()) return parameters;
  for (size_t i = 0; i < std::min<size_t>(reply.symbols_size(), kernels.size()); ++i) {
    if (auto found = ParametersOfProbe(reply.symbols(i))) parameters[kernels[i]] = *found;
  }
  return parameters;
}

}  // namespace gpugraph::cuda
