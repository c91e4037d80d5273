// What the built-in kernels take. Their code is in core/device/builtin_kernels.h.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace gpugraph {

enum class BuiltinRole : uint8_t {
  kValue,         // a scalar of the buffers' type
  kMicroseconds,  // a u32
  kInput,
  kOutput,
  kInputAndOutput,
  kFirstInput,  // a range of which only the first element is read
  kResult,      // a range of one element, written after all input is read
  kCondition,
};

enum class BuiltinShape : uint8_t {
  kElementwise,  // element i depends on the inputs' element i alone
  kStencil,
  kReduction,
  kOneThread,
};

struct BuiltinParameter {
  absl::string_view name;
  BuiltinRole role;
};

struct Builtin {
  absl::string_view name;
  BuiltinShape shape;
  std::vector<BuiltinParameter> parameters;

  // "axpy(a, x, y)"
  std::string Usage() const;
};

const std::vector<Builtin>& Builtins();
// Null if there is none of that name.
const Builtin* FindBuiltin(absl::string_view name);

}  // namespace gpugraph
