#include <cmath>

#include "core/base/file.h"
#include "examples/jacobi/solver.h"
#include "tests/support/daemon/daemon.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

class Jacobi : public OnDevice {};
GG_ON_DEVICES(Jacobi, "cuda");

TEST_P(Jacobi, TakesTheSameStepsInOneLaunchAsALoopOnTheHost) {
  constexpr int kSide = 41;
  std::vector<float> plate = jacobi::ColdPlate(kSide);
  uint32_t steps = 0;
  for (float change = 1; change > jacobi::kTolerance; ++steps) {
    const std::vector<float> old = plate;
    change = 0;
    for (int at = kSide; at < kSide * (kSide - 1); ++at) {
      if (at % kSide == 0 || at % kSide == kSide - 1) continue;
      plate[at] = 0.25F * (old[at - 1] + old[at + 1] + old[at - kSide] + old[at + kSide]);
      change = std::max(change, std::abs(plate[at] - old[at]));
    }
  }

  ASSERT_OK(jacobi::Prepare(context(), *ReadFile(ExamplePath("jacobi/jacobi.cu"), 1 << 20), kSide));
  ASSERT_OK_AND_ASSIGN(const client::Graph solver, context().CreateGraph(jacobi::Solver(kSide)));
  ASSERT_OK(solver.Launch());
  EXPECT_EQ(Read<uint32_t>("progress")[1], steps);
  EXPECT_THAT(Read("plate"), testing::Pointwise(testing::FloatNear(1e-4), plate));
  EXPECT_NEAR(plate[plate.size() / 2], 25, 0.1);
  EXPECT_THAT(solver.Check()->findings(), testing::IsEmpty());
}

}  // namespace
}  // namespace gpugraph::test
