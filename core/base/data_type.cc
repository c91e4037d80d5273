#include "core/base/data_type.h"

#include <array>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_format.h"
#include "absl/strings/strip.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

// A long double holds every double and every 64-bit integer exactly.
long double ExactValue(const v1::Scalar& scalar) {
  if (scalar.has_integer()) return scalar.integer();
  if (scalar.has_unsigned_integer()) return scalar.unsigned_integer();
  return scalar.real();
}

template <typename T>
v1::Scalar TypedScalar(T value, v1::DataType type) {
  v1::Scalar scalar;
  scalar.set_type(type);
  if constexpr (!std::is_integral_v<T>) {
    scalar.set_real(value);
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    scalar.set_unsigned_integer(value);
  } else {
    scalar.set_integer(value);
  }
  return scalar;
}

// The number with the fewest digits that has the same bits in a 16-bit float's type.
double ShortestLike(const v1::Scalar& scalar) {
  v1::Scalar shorter = scalar;
  for (int digits = 1; digits <= 5; ++digits) {
    double value = 0;
    if (!absl::SimpleAtod(absl::StrFormat("%.*g", digits, scalar.real()), &value)) break;
    shorter.set_real(value);
    if (ScalarBits(shorter) == ScalarBits(scalar)) return value;
  }
  return scalar.real();
}

}  // namespace

uint32_t SizeOf(v1::DataType type) {
  if (type <= v1::DATA_TYPE_UNSPECIFIED || type > v1::DataType_MAX) return 0;
  return VisitType(type, [](auto zero) { return uint32_t{sizeof(zero)}; });
}

bool IsReal(v1::DataType type) {
  return VisitType(type, []<typename T>(T) { return !std::is_integral_v<T>; });
}

std::string TypeName(v1::DataType type) {
  return absl::AsciiStrToLower(absl::StripPrefix(v1::DataType_Name(type), "DATA_TYPE_"));
}

absl::StatusOr<v1::DataType> ParseType(absl::string_view name) {
  v1::DataType type{};
  if (v1::DataType_Parse("DATA_TYPE_" + absl::AsciiStrToUpper(name), &type) && SizeOf(type) != 0) {
    return type;
  }
  return Invalid(
      Quote(name),
      " is not a type. Use f16, bf16, f32, f64, i8, u8, i16, u16, i32, u32, i64 or u64.");
}

absl::StatusOr<v1::Scalar> ConvertScalar(const v1::Scalar& scalar, v1::DataType type) {
  if (scalar.value_case() == v1::Scalar::VALUE_NOT_SET) return Invalid("The scalar has no value.");
  if (SizeOf(type) == 0) return Invalid("The scalar's type is not a known one.");
  const long double value = ExactValue(scalar);
  return VisitType(type, [&]<typename T>(T) -> absl::StatusOr<v1::Scalar> {
    bool fits = true;
    if constexpr (std::is_integral_v<T>) {
      if (value != std::trunc(value)) {
        return Invalid(ScalarText(scalar), " is not a whole number, as ", TypeName(type),
                       " needs.");
      }
      fits = value >= std::numeric_limits<T>::lowest() && value <= std::numeric_limits<T>::max();
    } else {
      fits = !std::isfinite(value) || std::isfinite(static_cast<double>(static_cast<T>(value)));
    }
    if (!fits) return Invalid(ScalarText(scalar), " does not fit in ", TypeName(type), ".");
    return TypedScalar(static_cast<T>(value), type);
  });
}

uint64_t ScalarBits(const v1::Scalar& scalar) {
  return VisitType(scalar.type(), [&]<typename T>(T value) {
    value = static_cast<T>(ExactValue(scalar));
    uint64_t bits = 0;
    std::memcpy(&bits, &value, sizeof(value));
    return bits;
  });
}

v1::Scalar ScalarFromBits(uint64_t bits, v1::DataType type) {
  return VisitType(type, [&](auto value) {
    std::memcpy(&value, &bits, sizeof(value));
    return TypedScalar(value, type);
  });
}

std::string ScalarText(const v1::Scalar& scalar) {
  if (scalar.has_integer()) return absl::StrCat(scalar.integer());
  if (scalar.has_unsigned_integer()) return absl::StrCat(scalar.unsigned_integer());
  std::array<char, 32> text{};
  const auto write = [&](auto value) { return std::to_chars(text.begin(), text.end(), value).ptr; };
  if (IsReal(scalar.type()) && SizeOf(scalar.type()) == 2)
    return {text.data(), write(ShortestLike(scalar))};
  const bool single = scalar.type() == v1::DATA_TYPE_F32;
  return {text.data(), single ? write(static_cast<float>(scalar.real())) : write(scalar.real())};
}

}  // namespace gpugraph
