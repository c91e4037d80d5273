// Which type some bytes have, and whether they hold NaNs. Few kernels declare the types behind
// their pointers, and the largest int32 has the bits of a GPU's NaN, so this weighs evidence.
#pragma once

#include <array>
#include <optional>

#include "core/capsule/tally.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::capsule {

// What a kernel says of one of its operands.
struct TypeHint {
  v1::DataType declared = v1::DATA_TYPE_UNSPECIFIED;
  // The formats that its name or its template's arguments mention.
  std::array<bool, kFormats> named{};
  // Whether it is known to work on integers or to move mere bytes, and so makes no NaN.
  bool not_numeric = false;
};

TypeHint HintOfKernel(const v1::KernelParameters& kernel);

v1::DataType TypeOf(Format format);

// Unspecified for what looks like no floating-point numbers.
v1::DataType LikelyType(const Tally& tally, const TypeHint& hint);

struct Nans {
  Format format = kF32;
  uint64_t count = 0;
  // Otherwise they may well be parts of other numbers.
  bool sure = false;
  // Whether nothing tells f16 from bf16.
  bool either_half = false;
};
std::optional<Nans> NansIn(const Tally& tally, const TypeHint& hint);

}  // namespace gpugraph::capsule
