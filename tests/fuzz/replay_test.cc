// The fuzz targets on their seeds, and on every input that once broke one.
#include <gtest/gtest.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "core/base/file.h"
#include "tests/fuzz/targets/targets.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

class Fuzzed : public testing::TestWithParam<std::string> {
 protected:
  const FuzzTarget& target_ = AllFuzzTargets().at(GetParam());
};

std::vector<std::string> FuzzTargetNames() {
  std::vector<std::string> names;
  for (const auto& [name, target] : AllFuzzTargets()) names.push_back(name);
  return names;
}

INSTANTIATE_TEST_SUITE_P(Inputs, Fuzzed, testing::ValuesIn(FuzzTargetNames()),
                         [](const auto& test) { return test.param; });

// Or else fuzzing would try nothing but the first refusal.
TEST_P(Fuzzed, MostSeedsAreAccepted) {
  const std::vector<std::string> seeds = target_.seeds();
  EXPECT_GT(2 * std::ranges::count_if(seeds, target_.accepts), std::ssize(seeds));
}

TEST_P(Fuzzed, KeptInputsEndAsTheirNamesSay) {
  EXPECT_FALSE(target_.accepts("\xff"));
  std::error_code none_kept;
  for (const auto& file :
       std::filesystem::directory_iterator(DataPath("fuzz/" + GetParam()), none_kept)) {
    EXPECT_EQ(target_.accepts(ReadFile(file, 1 << 20).value()),
              absl::StartsWith(file.path().filename().string(), "accepted-"))
        << file;
  }
}

}  // namespace
}  // namespace gpugraph::test
