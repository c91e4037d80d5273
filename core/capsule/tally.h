// What memory holds, if it is read as each floating-point type. A GPU counts this too, so it is
// plain code.
#pragma once

#include <cstdint>

#include "core/base/small_float.h"

namespace gpugraph::capsule {

enum Format : uint8_t { kF16, kBf16, kF32, kF64, kFormats };

enum Sort : uint8_t {
  kZero,
  kTiny,      // subnormal, as small integers look
  kOrdinary,  // of a size that numbers in programs mostly have
  kExtreme,
  kInfinite,
  kNan,       // as a GPU makes it, or as it was marked
  kQuietNan,  // as the constants of C++ and Python are
  kOddNan,    // of any other bits, which only data of another type has
  kSorts
};

// In any format it is a NaN that no program makes, so one that is written over it shows.
inline constexpr uint64_t kMarkedNan = 0x7FFA'7FFA'7FFA'7FFA;
// And this is a small positive number.
inline constexpr uint64_t kHarmless = 0x3C00'3C00'3C00'3C00;

GG_KERNEL_CODE constexpr int BitsOf(int format) {
  return format == kF64 ? 64 : format == kF32 ? 32 : 16;
}

GG_KERNEL_CODE constexpr uint64_t MaskOf(int format) {
  return ~uint64_t{0} >> (64 - BitsOf(format));
}

GG_KERNEL_CODE inline Sort SortOf(uint64_t bits, int format) {
  const int fraction_bits = format == kF16 ? 10 : format == kBf16 ? 7 : format == kF32 ? 23 : 52;
  const uint64_t all_but_sign = MaskOf(format) >> 1;
  const uint64_t top = all_but_sign >> fraction_bits;
  const uint64_t exponent = (bits & all_but_sign) >> fraction_bits;
  const uint64_t fraction = bits & ((uint64_t{1} << fraction_bits) - 1);
  if (exponent == 0) return fraction == 0 ? kZero : kTiny;
  if (exponent != top) return exponent + 24 - top / 2 < 48 ? kOrdinary : kExtreme;
  if (fraction == 0) return kInfinite;
  if (bits == (kMarkedNan & MaskOf(format))) return kNan;
  // In f64, all ones is the largest integer. What a GPU makes there is the constant, or an f32's.
  const uint64_t made = format == kF64 ? 0x7FFF'FFFF'E000'0000 : all_but_sign;
  if (bits == made) return kNan;
  return fraction == uint64_t{1} << (fraction_bits - 1) ? kQuietNan : kOddNan;
}

struct Tally {
  void Add(const Tally& other) {
    for (int format = 0; format < kFormats; ++format) {
      for (int sort = 0; sort < kSorts; ++sort) counts[format][sort] += other.counts[format][sort];
    }
  }
  uint64_t Elements(int format) const {
    uint64_t all = 0;
    for (const uint64_t count : counts[format]) all += count;
    return all;
  }
  uint64_t Nans(int format) const { return counts[format][kNan] + counts[format][kQuietNan]; }

  uint64_t counts[kFormats][kSorts];
};

}  // namespace gpugraph::capsule
