// CUDA source to a cubin. It needs no GPU. NVRTC runs in gpugraph-compiler, where it can read no
// file but the toolkit's headers, and where its crash is only an error.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "gpugraph/v1/resources.pb.h"
#include "gpugraph/v1/spec.pb.h"

namespace gpugraph::cuda {

// For each run of the compiler. Past one, it fails with RESOURCE_EXHAUSTED.
struct CompileLimits {
  absl::Duration time = absl::Minutes(2);
  uint64_t memory_bytes = uint64_t{4} << 30;
};

struct Compiled {
  std::string cubin;
  // For each of the spec's templates, by its symbol, the text that the user gave.
  absl::flat_hash_map<std::string, std::string> template_names;
};

// What the compiler's messages and tables call its source.
const std::string& SourceName(const v1::ModuleSpec& spec);
// With the option that keeps each instruction's line, which changes no code.
v1::ModuleSpec WithLines(v1::ModuleSpec spec);

// Sets `log` whether or not it succeeds.
absl::StatusOr<Compiled> Compile(const v1::ModuleSpec& spec, const v1::Device& device,
                                 const CompileLimits& limits, std::string& log);

// The parameters of extern "C" kernels, whose symbols do not show them, by name. The compiler is
// asked, so typedefs and macros resolve. Empty if it cannot name all of them from the global scope.
absl::flat_hash_map<std::string, std::vector<v1::KernelParameter>> AskForParameters(
    const v1::ModuleSpec& spec, const v1::Device& device, const CompileLimits& limits,
    const std::vector<std::string>& kernels);

}  // namespace gpugraph::cuda
