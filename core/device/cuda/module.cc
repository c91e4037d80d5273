#include "core/device/cuda/module.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/match.h"
#include "core/base/data_type.h"
#include "core/base/text.h"
#include "core/device/cuda/compiler.h"
#include "core/device/cuda/driver/cubin.h"
#include "core/device/cuda/driver/node_reader.h"
#include "core/device/cuda/source_lines.h"
#include "core/model/footprint.h"
#include "core/model/signature.h"

extern "C" const char gpugraph_builtin_fatbin[];

namespace gpugraph::cuda {
namespace {

class CudaModule final : public DeviceObject {
 public:
  explicit CudaModule(OwnedModule module) : module_(std::move(module)) {}
  native::Handle handle() const override { return native::ToHandle(module_.get()); }

 private:
  OwnedModule module_;
};

// The driver is given no size, and would read past the end of an image that was cut short.
absl::Status CheckWholeBinary(const std::string& image) {
  struct FatbinHeader {
    uint32_t magic;
    uint16_t version;
    uint16_t header_bytes;
    uint64_t payload_bytes;
  } fatbin{};
  Elf64_Ehdr elf{};
  image.copy(reinterpret_cast<char*>(&fatbin), sizeof(fatbin));
  image.copy(reinterpret_cast<char*>(&elf), sizeof(elf));
  uint64_t size = 0;
  if (absl::StartsWith(image, ELFMAG)) {
    size = std::max({SaturatingAdd(elf.e_shoff, elf.e_shnum * sizeof(Elf64_Shdr)),
                     SaturatingAdd(elf.e_phoff, elf.e_phnum * sizeof(Elf64_Phdr)), sizeof(elf)});
  } else if (fatbin.magic == 0xBA55ED50) {
    size = SaturatingAdd(sizeof(fatbin), fatbin.payload_bytes);
  } else {
    return Invalid("It is neither a cubin nor a fatbin.");
  }
  if (size <= image.size()) return absl::OkStatus();
  return Invalid("It is cut short: it has ", Count(image.size(), "byte"), " of ", Grouped(size),
                 ".");
}

absl::StatusOr<OwnedModule> LoadImage(const char* image, std::string& log) {
  std::string errors(64 << 10, '\0');
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void* values[] = {errors.data(), reinterpret_cast<void*>(errors.size() - 1)};
  CUmodule module = nullptr;
  const absl::Status status = GG_CU(cuModuleLoadDataEx, &module, image, 2, options, values);
  log.append(errors, 0, errors.find('\0'));
  GG_RETURN_IF_ERROR(status);
  return OwnedModule(module);
}

absl::StatusOr<std::vector<std::string>> SymbolsOf(CUmodule module) {
  unsigned count = 0;
  GG_CU_OR_RETURN(cuModuleGetFunctionCount, &count, module);
  std::vector<CUfunction> functions(count);
  if (count != 0) GG_CU_OR_RETURN(cuModuleEnumerateFunctions, functions.data(), count, module);
  std::vector<std::string> symbols;
  for (CUfunction function : functions) {
    const char* symbol = nullptr;
    GG_CU_OR_RETURN(cuFuncGetName, &symbol, function);
    symbols.emplace_back(symbol);
  }
  std::ranges::sort(symbols);
  return symbols;
}

// The driver's sizes are the truth. A type that disagrees with them was misread, and is dropped.
absl::Status AddDriverFacts(CUfunction function, v1::KernelSignature& signature,
                            std::optional<size_t> parameters = {}) {
  const std::vector<ParameterPlace> places = ParameterPlaces(function, parameters);
  if (std::cmp_not_equal(places.size(), signature.parameters_size())) {
    signature.clear_parameters();
    for (size_t i = 0; i < places.size(); ++i) signature.add_parameters();
  }
  for (size_t i = 0; i < places.size(); ++i) {
    v1::KernelParameter& parameter = *signature.mutable_parameters(i);
    const bool scalar = parameter.kind() == v1::PARAMETER_KIND_SCALAR;
    if (scalar && SizeOf(parameter.type()) != places[i].size) parameter.Clear();
    parameter.set_size_bytes(places[i].size);
  }
  int value = 0;
  GG_CU_OR_RETURN(cuFuncGetAttribute, &value, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
  signature.set_max_threads_per_block(value);
  GG_CU_OR_RETURN(cuFuncGetAttribute, &value, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function);
  signature.set_static_shared_memory_bytes(value);
  return absl::OkStatus();
}

absl::StatusOr<LoadedModule> CompileAndLoad(const v1::ModuleSpec& spec, const v1::Device& device,
                                            const CompileLimits& limits, v1::Module& described) {
  std::string& log = *described.mutable_log();
  Compiled compiled;
  if (spec.has_source()) {
    GG_ASSIGN_OR_RETURN(compiled, Compile(spec, device, limits, log));
  }
  if (spec.has_cubin()) GG_RETURN_IF_ERROR(CheckWholeBinary(spec.cubin()));
  const std::string& image = spec.has_ptx()     ? spec.ptx()
                             : spec.has_cubin() ? spec.cubin()
                                                : compiled.cubin;
  GG_ASSIGN_OR_RETURN(OwnedModule module, LoadImage(image.c_str(), log));
  GG_ASSIGN_OR_RETURN(const std::vector<std::string> symbols, SymbolsOf(module.get()));

  std::vector<std::string> unmangled;
  for (const std::string& symbol : symbols) {
    if (spec.has_source() && !absl::StartsWith(symbol, "_Z")) unmangled.push_back(symbol);
  }
  auto asked = AskForParameters(spec, device, limits, unmangled);

  LoadedModule loaded;
  for (const std::string& symbol : symbols) {
    v1::KernelSignature& signature = *described.add_kernels() = SignatureOfSymbol(symbol);
    signature.mutable_parameters()->Add(asked[symbol].begin(), asked[symbol].end());
    if (compiled.template_names.contains(symbol))
      signature.set_name(compiled.template_names[symbol]);
    CUfunction function = nullptr;
    GG_CU_OR_RETURN(cuModuleGetFunction, &function, module.get(), symbol.c_str());
    GG_RETURN_IF_ERROR(AddDriverFacts(function, signature));
    NameParameters(spec.source(), signature);
    loaded.functions.push_back(native::ToHandle(function));
  }
  if (spec.has_source()) {
    loaded.locate = [lines = SourceLines(std::move(compiled.cubin), SourceName(spec)),
                     file = SourceName(spec)](const std::string& symbol, uint64_t offset) {
      v1::SourceLocation location;
      location.set_file(file);
      location.set_line(lines.LineOf(symbol, offset));
      return location;
    };
  }
  loaded.code = std::make_unique<CudaModule>(std::move(module));
  return loaded;
}

}  // namespace

absl::StatusOr<OwnedModule> LoadBuiltinModule() {
  std::string log;
  return LoadImage(gpugraph_builtin_fatbin, log);
}

absl::StatusOr<LoadedModule> LoadSomeKernels(const std::string& cubin, v1::Module& wanted) {
  // A fatbin could make the driver compile, beyond the limits on that.
  if (!absl::StartsWith(cubin, ELFMAG)) return Invalid("It is no cubin.");
  GG_RETURN_IF_ERROR(CheckWholeBinary(cubin));
  std::string log;
  GG_ASSIGN_OR_RETURN(OwnedModule module, LoadImage(cubin.c_str(), log));
  absl::flat_hash_map<absl::string_view, std::optional<size_t>> parameters;
  for (const Cubin::Code& code : Cubin(cubin).Codes()) {
    parameters[code.symbol] = code.argument_offsets.size();
  }
  LoadedModule loaded;
  for (v1::KernelSignature& kernel : *wanted.mutable_kernels()) {
    CUfunction function = nullptr;
    GG_CU_OR_RETURN(cuModuleGetFunction, &function, module.get(), kernel.symbol().c_str());
    GG_RETURN_IF_ERROR(AddDriverFacts(function, kernel, parameters[kernel.symbol()]));
    loaded.functions.push_back(native::ToHandle(function));
  }
  loaded.code = std::make_unique<CudaModule>(std::move(module));
  return loaded;
}

absl::StatusOr<LoadedModule> LoadUserModule(const v1::ModuleSpec& spec, const v1::Device& device,
                                            const CompileLimits& limits, v1::Module& described) {
  absl::StatusOr<LoadedModule> loaded = CompileAndLoad(spec, device, limits, described);
  if (loaded.ok() || !absl::IsInvalidArgument(loaded.status())) return loaded;
  const std::string& log = described.log();
  absl::Status status = WithMessage(
      loaded.status(), absl::StrCat("The module ", Quote(spec.name()),
                                    spec.has_cubin() ? " does not load." : " does not compile.",
                                    log.empty() ? absl::StrCat(" ", loaded.status().message())
                                                : "\n" + PrintableLines(log)));
  return InField(spec.has_source() ? "source"
                 : spec.has_ptx()  ? "ptx"
                                   : "cubin",
                 With(std::move(status), Detail::kReason, kCompileFailed));
}

}  // namespace gpugraph::cuda
