// Telling NaNs from other data with their bits.
#include "core/capsule/types.h"

#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>

#include "core/base/data_type.h"

namespace gpugraph::capsule {
namespace {

template <typename T>
Tally TallyOfValues(const std::vector<T>& values) {
  Tally tally{};
  for (int format = 0; format < kFormats; ++format) {
    const size_t size = BitsOf(format) / 8;
    for (size_t at = 0; at + size <= values.size() * sizeof(T); at += size) {
      uint64_t bits = 0;
      std::memcpy(&bits, reinterpret_cast<const char*>(values.data()) + at, size);
      ++tally.counts[format][SortOf(bits, format)];
    }
  }
  return tally;
}

TypeHint HintOfSymbol(const std::string& symbol) {
  v1::KernelParameters kernel;
  kernel.set_function(symbol);
  return HintOfKernel(kernel);
}

template <typename T>
std::vector<T> NormalValues(size_t count, uint64_t seed = 1) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(normal(random));
  return values;
}

// As "f32 2", or with a question mark if it is not sure.
template <typename T>
std::string Verdict(const std::vector<T>& values, const std::string& symbol = "fusion") {
  const std::optional<Nans> nans = NansIn(TallyOfValues(values), HintOfSymbol(symbol));
  if (!nans) return "";
  return absl::StrCat(nans->either_half ? "half" : TypeName(TypeOf(nans->format)), " ", nans->count,
                      nans->sure ? "" : "?");
}

constexpr char kOnHalves[] = "_Z1kI6__halfEvi";  // k<__half>(int)
constexpr char kOnInts[] = "_Z1kIiEvi";          // k<int>(int)

TEST(CapsuleTypes, OneNanIsFoundInEachFormat) {
  auto floats = NormalValues<float>(100);
  floats[7] = std::bit_cast<float>(0x7FFF'FFFF);
  EXPECT_EQ(Verdict(floats), "f32 1");
  auto doubles = NormalValues<double>(100);
  doubles[7] = -std::nan("");
  EXPECT_EQ(Verdict(doubles), "f64 1");
  for (const size_t at : {6, 7}) {
    auto halves = NormalValues<Float16>(8192);
    halves[at].bits = 0x7FFF;
    EXPECT_EQ(Verdict(halves), "half 1");
    halves.resize(16);
    EXPECT_EQ(Verdict(halves, kOnHalves), "f16 1");
    EXPECT_EQ(Verdict(halves), "half 1?");
  }
}

TEST(CapsuleTypes, LowHalvesOfHealthyFloatsAreNeverSureNans) {
  for (uint64_t seed = 0; seed < 200; ++seed) {
    auto floats = NormalValues<float>(1 << seed % 13, seed);
    floats[0] = std::bit_cast<float>(0x3F80'7FFF);
    EXPECT_THAT(Verdict(floats), testing::AnyOf("", "half 1?")) << seed;
  }
}

TEST(CapsuleTypes, IntegersAreNoNans) {
  std::vector<int64_t> indexes(70'000);
  std::iota(indexes.begin(), indexes.end(), 0);
  EXPECT_EQ(Verdict(indexes), "");
  EXPECT_EQ(Verdict<int32_t>({4, INT32_MAX, 9, INT32_MAX}), "");
  EXPECT_EQ(Verdict<int64_t>({INT64_MAX, -1}), "");
  EXPECT_EQ(Verdict<int32_t>({INT32_MAX, INT32_MAX}, kOnInts), "f32 2?");
}

TEST(CapsuleTypes, TheLikelyTypeIsThatOfTheData) {
  const auto type_of = [](const auto& values) { return LikelyType(TallyOfValues(values), {}); };
  EXPECT_EQ(type_of(NormalValues<float>(1000)), v1::DATA_TYPE_F32);
  EXPECT_EQ(type_of(std::vector<float>(1000, 1)), v1::DATA_TYPE_F32);
  EXPECT_EQ(type_of(NormalValues<double>(1000)), v1::DATA_TYPE_F64);
  EXPECT_EQ(type_of(NormalValues<Float16>(1000)), v1::DATA_TYPE_F16);
  EXPECT_EQ(type_of(NormalValues<BFloat16>(1000)), v1::DATA_TYPE_BF16);
  EXPECT_EQ(type_of(std::vector<int32_t>{1, 2, 3}), v1::DATA_TYPE_UNSPECIFIED);
}

}  // namespace
}  // namespace gpugraph::capsule
