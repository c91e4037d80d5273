#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/model/footprint.h"
#include "core/plan/lower/lower.h"

namespace gpugraph {
namespace {

absl::StatusOr<const v1::KernelSignature*> FindKernel(const v1::Module& module,
                                                      const v1::Kernel& spec) {
  const v1::KernelSignature* found = nullptr;
  for (const v1::KernelSignature& kernel : module.kernels()) {
    if (kernel.symbol() == spec.function()) return &kernel;
    if (kernel.name() != spec.function()) continue;
    if (found != nullptr) {
      return Invalid(Quote(spec.function()), " is overloaded. Name it by its symbol, such as ",
                     Quote(found->symbol()), " or ", Quote(kernel.symbol()), ".");
    }
    found = &kernel;
  }
  if (found != nullptr) return found;
  std::vector<absl::string_view> names;
  for (const v1::KernelSignature& kernel : module.kernels()) names.emplace_back(kernel.name());
  return Invalid("The module ", Quote(spec.module()), " has no kernel ", Quote(spec.function()),
                 ".", DidYouMean(spec.function(), names));
}

bool IsPointer(const v1::KernelParameter& parameter) {
  return parameter.kind() == v1::PARAMETER_KIND_POINTER ||
         parameter.kind() == v1::PARAMETER_KIND_CONST_POINTER;
}

// Bytes may be seen as anything and anything as bytes, and signedness is the kernel's business.
bool PointsTo(v1::DataType pointee, v1::DataType element) {
  const auto real = [](v1::DataType t) { return t == v1::DATA_TYPE_F32 || t == v1::DATA_TYPE_F64; };
  return SizeOf(pointee) <= 1 || SizeOf(element) == 1 ||
         (SizeOf(pointee) == SizeOf(element) && real(pointee) == real(element));
}

absl::Status WrongArgument(const v1::KernelParameter& parameter, absl::string_view given) {
  if (parameter.declaration().empty()) {
    return Invalid("The parameter has ", Count(parameter.size_bytes(), "byte"),
                   ", so it cannot take ", given, ".");
  }
  return Invalid("The parameter is ", Quote(parameter.declaration()), ", so it cannot take ", given,
                 ".");
}

absl::Status CheckSize(const v1::KernelParameter& parameter, size_t size, absl::string_view given) {
  if (parameter.size_bytes() == 0 || parameter.size_bytes() == size) return absl::OkStatus();
  return WrongArgument(parameter, given);
}

absl::Status LowerUserScalar(const v1::Argument& spec, const v1::KernelParameter& parameter,
                             Symbols& symbols, v1::ArgumentValue& value) {
  if (IsPointer(parameter)) {
    // A null pointer is the only address that a request may hold.
    if (!spec.has_scalar() || ScalarText(spec.scalar()) != "0") {
      return WrongArgument(parameter, ArgumentNoun(spec));
    }
    *value.mutable_scalar() = ScalarFromBits(0, v1::DATA_TYPE_U64);
    return absl::OkStatus();
  }
  GG_RETURN_IF_ERROR(LowerScalar(spec, parameter.type(), symbols, value));
  const v1::DataType type = value.scalar().type();
  if (type != v1::DATA_TYPE_UNSPECIFIED) return CheckSize(parameter, SizeOf(type), TypeName(type));
  if (parameter.size_bytes() == 0) return absl::OkStatus();
  return Invalid("The module does not tell this parameter's type, only that it has ",
                 Count(parameter.size_bytes(), "byte"), ". Spell the type out, as in {i32: 4}.");
}

// Guesses what the kernel does with the argument, unless it lies in one of the `declared` buffers.
absl::Status LowerUserArgument(const v1::Argument& spec, const v1::KernelParameter& parameter,
                               const absl::flat_hash_set<const v1::SnapshotBuffer*>& declared,
                               Symbols& symbols, v1::SnapshotNode& node) {
  v1::ArgumentValue& value = *node.mutable_kernel()->add_args();
  switch (spec.value_case()) {
    case v1::Argument::kBuffer: {
      GG_ASSIGN_OR_RETURN(const BufferSpan span, LowerPointer(spec.buffer(), symbols, value));
      if (parameter.kind() == v1::PARAMETER_KIND_SCALAR)
        return WrongArgument(parameter, "a buffer");
      GG_RETURN_IF_ERROR(CheckSize(parameter, sizeof(uint64_t), "a buffer"));
      if (!PointsTo(parameter.type(), span.buffer->type())) {
        return WrongArgument(parameter, absl::StrCat(Quote(span.buffer->name()), ", which holds ",
                                                     TypeName(span.buffer->type())));
      }
      if (declared.contains(span.buffer) && span.in_bounds()) return absl::OkStatus();
      const bool reads = parameter.kind() == v1::PARAMETER_KIND_CONST_POINTER;
      // A range past its buffer is wrong whatever the kernel does with it.
      AddAccess(span, reads ? v1::ACCESS_MODE_READ : v1::ACCESS_MODE_READ_WRITE, node)
          .set_guessed(span.in_bounds());
      return absl::OkStatus();
    }
    case v1::Argument::kScalar:
    case v1::Argument::kVariable:
      return LowerUserScalar(spec, parameter, symbols, value);
    case v1::Argument::kCondition:
      if (IsPointer(parameter)) return WrongArgument(parameter, "a condition");
      GG_RETURN_IF_ERROR(CheckSize(parameter, sizeof(uint64_t), "a condition"));
      GG_RETURN_IF_ERROR(symbols.UseCondition(spec.condition()));
      value.set_condition(spec.condition());
      AddAccess(v1::RESOURCE_CONDITION, spec.condition(), v1::ACCESS_MODE_WRITE, node)
          .set_guessed(true);
      return absl::OkStatus();
    case v1::Argument::kRaw:
      if (IsPointer(parameter)) return WrongArgument(parameter, "raw bytes");
      value.set_raw(spec.raw());
      return CheckSize(parameter, spec.raw().size(), Count(spec.raw().size(), "raw byte"));
    case v1::Argument::VALUE_NOT_SET:
      break;
  }
  return Invalid("The argument has no value.");
}

absl::Status CheckKernelLimits(const v1::KernelSignature& signature, const v1::Device& device,
                               const v1::KernelParameters& kernel) {
  const v1::Capabilities& limits = device.capabilities();
  const v1::Dim3& block = kernel.block();
  const uint64_t threads = SaturatingMultiply(uint64_t{block.x()} * block.y(), block.z());
  // Sizes that no kernel could have are left to the rule for all kernels.
  if (signature.max_threads_per_block() != 0 && threads > signature.max_threads_per_block() &&
      threads <= limits.max_threads_per_block()) {
    return InvalidField("block", "The registers or launch bounds of ", Quote(signature.name()),
                        " allow blocks of at most ",
                        Count(signature.max_threads_per_block(), "thread"), ", not ", threads, ".");
  }
  const uint32_t spare = limits.max_shared_memory_bytes() - signature.static_shared_memory_bytes();
  if (signature.static_shared_memory_bytes() != 0 && kernel.shared_memory_bytes() > spare) {
    return InvalidField("shared_memory_bytes", "The static shared memory of ",
                        Quote(signature.name()), " leaves room for ", Count(spare, "byte"), ".");
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status LowerUserKernel(const v1::Kernel& spec, Symbols& symbols, v1::SnapshotNode& node) {
  GG_ASSIGN_OR_RETURN_IN(const v1::Module* module, symbols.UseModule(spec.module()), "module");
  GG_ASSIGN_OR_RETURN_IN(const v1::KernelSignature* signature, FindKernel(*module, spec),
                         "function");
  if (spec.args_size() != signature->parameters_size()) {
    return InvalidField("args", Quote(signature->name()), " takes ",
                        Count(signature->parameters_size(), "argument"), ", not ", spec.args_size(),
                        ".");
  }
  if (!spec.has_block()) return InvalidField("block", "A kernel of your own needs a `block`.");
  v1::KernelParameters& kernel = *node.mutable_kernel();
  kernel.set_function(signature->name());
  kernel.set_module(spec.module());
  if (signature->symbol() != signature->name()) kernel.set_symbol(signature->symbol());
  LowerDim(spec.grid(), *kernel.mutable_grid());
  LowerDim(spec.block(), *kernel.mutable_block());
  GG_RETURN_IF_ERROR(CheckKernelLimits(*signature, symbols.device(), kernel));

  absl::flat_hash_set<const v1::SnapshotBuffer*> declared;
  for (const bool writes : {false, true}) {
    const auto& ranges = writes ? spec.writes() : spec.reads();
    for (int i = 0; i < ranges.size(); ++i) {
      GG_ASSIGN_OR_RETURN_IN(const BufferSpan span, symbols.UseRange(ranges[i]),
                             writes ? "writes" : "reads", i);
      AddAccess(span, writes ? v1::ACCESS_MODE_WRITE : v1::ACCESS_MODE_READ, node);
      declared.insert(span.buffer);
    }
  }
  for (int i = 0; i < spec.args_size(); ++i) {
    GG_RETURN_IF_ERROR_IN(
        LowerUserArgument(spec.args(i), signature->parameters(i), declared, symbols, node), "args",
        i);
  }
  if (std::ranges::any_of(node.accesses(), &v1::Access::guessed)) {
    node.set_access_source(v1::ACCESS_SOURCE_GUESSED);
  }
  return absl::OkStatus();
}

}  // namespace gpugraph
