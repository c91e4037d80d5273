#include "core/plan/lower/builtins.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace gpugraph {

std::string Builtin::Usage() const {
  const auto name_of = [](std::string* out, const BuiltinParameter& parameter) {
    absl::StrAppend(out, parameter.name);
  };
  return absl::StrCat(name, "(", absl::StrJoin(parameters, ", ", name_of), ")");
}

const std::vector<Builtin>& Builtins() {
  using enum BuiltinRole;
  using enum BuiltinShape;
  static const auto* const kBuiltins = new std::vector<Builtin>{
      {"fill", kElementwise, {{"value", kValue}, {"out", kOutput}}},
      {"iota", kElementwise, {{"out", kOutput}}},
      {"scale", kElementwise, {{"a", kValue}, {"x", kInputAndOutput}}},
      {"increment", kElementwise, {{"x", kInputAndOutput}}},
      {"axpy", kElementwise, {{"a", kValue}, {"x", kInput}, {"y", kInputAndOutput}}},
      {"add", kElementwise, {{"x", kInput}, {"y", kInput}, {"out", kOutput}}},
      {"sum", kReduction, {{"x", kInput}, {"out", kResult}}},
      {"max_diff", kReduction, {{"x", kInput}, {"y", kInput}, {"out", kResult}}},
      {"smooth", kStencil, {{"x", kInput}, {"out", kOutput}}},
      {"set_condition", kOneThread, {{"x", kFirstInput}, {"c", kCondition}}},
      {"set_if_less", kOneThread, {{"x", kFirstInput}, {"limit", kValue}, {"c", kCondition}}},
      {"set_if_greater", kOneThread, {{"x", kFirstInput}, {"limit", kValue}, {"c", kCondition}}},
      {"sleep", kOneThread, {{"microseconds", kMicroseconds}}},
      {"fault", kOneThread, {}},
  };
  return *kBuiltins;
}

const Builtin* FindBuiltin(absl::string_view name) {
  const auto found = std::ranges::find(Builtins(), name, &Builtin::name);
  return found == Builtins().end() ? nullptr : &*found;
}

}  // namespace gpugraph
