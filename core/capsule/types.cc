#include "core/capsule/types.h"

#include <algorithm>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "core/base/data_type.h"
#include "core/capsule/plan.h"
#include "core/model/signature.h"

namespace gpugraph::capsule {
namespace {

// In so many 16-bit halves of wider numbers, some are sure to look like odd NaNs.
constexpr uint64_t kTellingElements = 4096;

bool IsHalf(Format format) { return BitsOf(format) == 16; }

// Whether it could all be numbers of that format.
bool IsPlausible(const Tally& tally, Format format, const TypeHint& hint) {
  const uint64_t* counts = tally.counts[format];
  const bool underflows_easily = format == kF16 && hint.named[kF16];
  return counts[kOddNan] == 0 &&
         (underflows_easily || counts[kTiny] <= counts[kOrdinary] + counts[kExtreme]);
}

// In a wider number, the low half has any bits. So one NaN there proves little.
bool AreSureHalves(const Tally& tally, Format format, uint64_t count, const TypeHint& hint) {
  const bool many_elements = tally.Elements(format) >= kTellingElements;
  if (tally.counts[kF32][kOddNan] > 0) return count > 1 || hint.named[format] || many_elements;
  return (hint.named[format] && !hint.named[kF32]) ||
         (many_elements && count * 4 < tally.Elements(format));
}

}  // namespace

TypeHint HintOfKernel(const v1::KernelParameters& kernel) {
  const v1::KernelSignature signature = SignatureOfSymbol(SymbolOf(kernel));
  std::string text = signature.name();
  for (const v1::KernelParameter& one : signature.parameters()) text += " " + one.declaration();
  // Some names hold others.
  text = absl::StrReplaceAll(absl::AsciiStrToLower(text), {{"bfloat16", "[b]"},
                                                           {"bf16", "[b]"},
                                                           {"float16", "f16"},
                                                           {"float64", "f64"},
                                                           {"float8", ""}});
  const auto mentions = [&](std::initializer_list<const char*> words) {
    return std::ranges::any_of(words, [&](auto* word) { return absl::StrContains(text, word); });
  };
  TypeHint hint;
  hint.named[kF16] = mentions({"half", "f16", "fp16"});
  hint.named[kBf16] = mentions({"[b]"});
  hint.named[kF32] = mentions({"float", "f32", "fp32"});
  hint.named[kF64] = mentions({"double", "f64", "fp64"});
  hint.not_numeric = std::ranges::count(hint.named, true) == 0 &&
                     mentions({"<int", "<long", "<short", "<unsigned", "<bool", "opaquetype",
                               "_int16", "_int32", "_int64", "_uint32", "_uint64"});
  return hint;
}

v1::DataType TypeOf(Format format) {
  constexpr v1::DataType kTypes[] = {v1::DATA_TYPE_F16, v1::DATA_TYPE_BF16, v1::DATA_TYPE_F32,
                                     v1::DATA_TYPE_F64};
  return kTypes[format];
}

// Read as a wider type, numbers are as ordinary as their high halves. Read as a narrower one, they
// are half noise, or half zeros.
v1::DataType LikelyType(const Tally& tally, const TypeHint& hint) {
  if (hint.declared != v1::DATA_TYPE_UNSPECIFIED) return hint.declared;
  v1::DataType best = v1::DATA_TYPE_UNSPECIFIED;
  double most = 0;
  for (const Format format : {kBf16, kF32, kF16, kF64}) {
    if (!IsPlausible(tally, format, hint)) continue;
    const uint64_t fitting =
        tally.counts[format][kOrdinary] + tally.counts[format][kInfinite] + tally.Nans(format);
    const double score = fitting * BitsOf(format) * (hint.named[format] ? 1.5 : 1);
    if (score <= most * 1.1) continue;
    most = score;
    best = TypeOf(format);
  }
  return best;
}

std::optional<Nans> NansIn(const Tally& tally, const TypeHint& hint) {
  const Format first_half = hint.named[kF16] && !hint.named[kBf16] ? kF16 : kBf16;
  const bool declared = hint.declared != v1::DATA_TYPE_UNSPECIFIED;
  std::optional<Nans> best;
  for (const Format format : {kF64, kF32, first_half, first_half == kF16 ? kBf16 : kF16}) {
    if (declared ? hint.declared != TypeOf(format) : !IsPlausible(tally, format, hint)) continue;
    const bool trusts_constants = declared || !IsHalf(format) || hint.named[format];
    Nans nans{format, trusts_constants ? tally.Nans(format) : tally.counts[format][kNan]};
    if (nans.count == 0) continue;
    nans.sure = declared || (!hint.not_numeric &&
                             (!IsHalf(format) || AreSureHalves(tally, format, nans.count, hint)));
    nans.either_half = !declared && IsHalf(format) && !hint.named[format];
    // A mark is a NaN in every format.
    const auto rank = [&](const Nans& one) { return std::pair(one.sure, hint.named[one.format]); };
    const bool same_bytes =
        best && best->count * BitsOf(best->format) <= nans.count * BitsOf(format);
    if (!best || (same_bytes && rank(nans) > rank(*best))) best = nans;
  }
  return best;
}

}  // namespace gpugraph::capsule
