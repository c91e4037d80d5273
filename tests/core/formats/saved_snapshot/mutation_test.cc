// Whatever the check lets through, every analysis must get through.
#include <random>

#include "core/analysis/checks/checks.h"
#include "core/analysis/diff/diff.h"
#include "core/analysis/fold/fold.h"
#include "core/analysis/profile/profile.h"
#include "core/formats/outline/outline.h"
#include "core/formats/picture/picture.h"
#include "core/formats/trace/trace.h"
#include "core/snapshot/summary.h"
#include "tests/core/formats/saved_snapshot/samples.h"
#include "tests/support/mutator.h"
#include "tests/support/random_graph.h"

namespace gpugraph::test {
namespace {

void AnalyseEverything(const v1::SavedSnapshot& saved, const v1::Snapshot& original) {
  const v1::Snapshot& snapshot = saved.snapshot();
  EXPECT_EQ(Summarize(snapshot).total_nodes(), snapshot.nodes_size());
  const Structure structure(snapshot);
  int folded = 0;
  for (const FoldedScope& scope : Fold(structure)) folded += scope.order.size();
  EXPECT_EQ(folded, snapshot.nodes_size());
  EXPECT_NE(DiffText(DiffSnapshots(original, snapshot)), "");
  EXPECT_NE(DiffText(DiffSnapshots(snapshot, snapshot)), "");
  EXPECT_NE(ProfileText(ComputeProfile(snapshot, saved.timeline())), "");
  EXPECT_NE(ChromeTrace(snapshot, saved.timeline()), "");
  EXPECT_NE(OutlineText(snapshot) + ListingText(snapshot), "");
  EXPECT_NE(DrawPicture(snapshot, RunChecks(snapshot), {.buffers = true}).dot, "");
}

// --gtest_shuffle with --gtest_repeat tries other seeds.
TEST(SavedSnapshot, NoMutantThatPassesBreaksAnAnalysis) {
  const bool shuffled = GTEST_FLAG_GET(shuffle);
  std::mt19937_64 random(shuffled ? testing::UnitTest::GetInstance()->random_seed() : 0);
  std::vector<v1::SavedSnapshot> samples = SavedSamples();
  std::erase_if(samples, [](const auto& saved) { return saved.snapshot().nodes_size() > 100; });
  for (int i = 0; i < 10; ++i) {
    samples.push_back(SavedWithTimeline(
        ValueOrFail(PlanOffline(RandomGraph(random, RandomGraphOptions::Everything())))));
  }
  Mutator mutator(random);
  int passed = 0;
  int refused = 0;
  for (const v1::SavedSnapshot& sample : samples) {
    ASSERT_OK(CheckSavedSnapshot(sample));
    // Mutations that pass pile up.
    v1::SavedSnapshot current = sample;
    for (int round = 0; round < 100; ++round) {
      v1::SavedSnapshot mutant = current;
      for (int i = 0; i < 3; ++i) mutator.Mutate(mutant);
      if (!CheckSavedSnapshot(mutant).ok()) {
        ++refused;
        continue;
      }
      ++passed;
      AnalyseEverything(mutant, sample.snapshot());
      current = std::move(mutant);
    }
  }
  EXPECT_GT(passed, 500);
  EXPECT_GT(refused, 500);
}

}  // namespace
}  // namespace gpugraph::test
