#include "core/analysis/fold/runs.h"

#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_set.h"
#include "absl/numeric/int128.h"

namespace gpugraph::fold {
namespace {

// Compares any two stretches in constant time, by polynomial hashes modulo a prime.
class Stretches {
 public:
  explicit Stretches(absl::Span<const uint64_t> tokens)
      : prefixes_(tokens.size() + 1), powers_(tokens.size() + 1, 1) {
    for (size_t i = 0; i < tokens.size(); ++i) {
      prefixes_[i + 1] = (Multiply(prefixes_[i], kBase) + tokens[i] % kPrime) % kPrime;
      powers_[i + 1] = Multiply(powers_[i], kBase);
    }
  }

  bool Equal(uint32_t a, uint32_t b, uint32_t length) const {
    return Hash(a, length) == Hash(b, length);
  }

 private:
  static constexpr uint64_t kPrime = (uint64_t{1} << 61) - 1;
  static constexpr uint64_t kBase = 0x1F3D5B79A2C4E687;

  static uint64_t Multiply(uint64_t a, uint64_t b) {
    const absl::uint128 product = absl::uint128(a) * b;
    return (absl::Uint128Low64(product & kPrime) + absl::Uint128Low64(product >> 61)) % kPrime;
  }
  uint64_t Hash(uint32_t begin, uint32_t length) const {
    return (prefixes_[begin + length] + kPrime - Multiply(prefixes_[begin], powers_[length])) %
           kPrime;
  }

  std::vector<uint64_t> prefixes_;
  std::vector<uint64_t> powers_;
};

// The greatest length up to `limit` that `holds`, in time logarithmic in the answer.
template <typename Predicate>
uint32_t Longest(uint32_t limit, Predicate holds) {
  uint32_t length = 0;
  uint32_t step = 1;
  for (; length + step <= limit && holds(length + step); step *= 2) length += step;
  while ((step /= 2) > 0) {
    if (length + step <= limit && holds(length + step)) length += step;
  }
  return length;
}

}  // namespace

// A run of period p covers two consecutive multiples of p, so each period needs only n / p probes.
std::vector<Run> FindRuns(absl::Span<const uint64_t> tokens) {
  const auto size = static_cast<uint32_t>(tokens.size());
  const Stretches stretches(tokens);
  std::vector<Run> runs;
  absl::flat_hash_set<std::pair<uint32_t, uint32_t>> seen;
  for (uint32_t period = 1; period <= size / 2; ++period) {
    for (uint32_t left = 0; left + period < size; left += period) {
      const uint32_t right = left + period;
      if (tokens[left] != tokens[right]) continue;
      const uint32_t ahead = Longest(
          size - right, [&](uint32_t length) { return stretches.Equal(left, right, length); });
      const uint32_t behind = Longest(left, [&](uint32_t length) {
        return stretches.Equal(left - length, right - length, length);
      });
      if (ahead + behind < period) continue;
      const Run run{left - behind, right + ahead, period};
      if (seen.emplace(run.begin, run.end).second) runs.push_back(run);
      left += ahead / period * period;
    }
  }
  return runs;
}

}  // namespace gpugraph::fold
