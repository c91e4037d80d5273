#include "core/native/launch_matcher.h"

#include <algorithm>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"

namespace gpugraph {
namespace {

// These keep the matching linear. Launches come in about the order of their nodes.
constexpr int kMaxCandidates = 1024;
constexpr size_t kMaxNearest = 16;

std::string KeyOfLaunch(const native::Kernel& kernel) {
  return absl::StrCat(kernel.function, " ", absl::StrJoin(kernel.grid, " "), " ",
                      absl::StrJoin(kernel.block, " "));
}

int CountTouchedArguments(const native::Kernel& kernel, const MeasuredKernel& seen) {
  int count = 0;
  native::ForEachWord(kernel.arguments, [&](uint32_t, uint32_t, uint64_t word) {
    count += seen.Touches(word) ? 1 : 0;
  });
  return count;
}

}  // namespace

LaunchMatcher::LaunchMatcher(const std::vector<MeasuredKernel>& kernels)
    : kernels_(kernels), taken_(kernels.size()) {
  for (uint32_t i = 0; i < kernels.size(); ++i) left_[KeyOfLaunch(kernels[i].kernel)].push_back(i);
}

uint32_t LaunchMatcher::Choose(const native::Kernel& kernel, const Indexes& before,
                               std::list<uint32_t>& equal) {
  // The dependencies that it lacks, and those that it has but that have not had their turn.
  const auto misfit = [&](uint32_t index) {
    const Indexes& after = kernels_[index].after;
    return std::pair(
        std::ranges::count_if(before,
                              [&](uint32_t i) { return std::ranges::count(after, i) == 0; }),
        std::ranges::count_if(after, [&](uint32_t i) { return i < taken_.size() && !taken_[i]; }));
  };
  auto best = equal.begin();
  int tried = 0;
  for (auto other = std::next(best); other != equal.end() && ++tried < kMaxCandidates; ++other) {
    const auto order = misfit(*other) <=> misfit(*best);
    if (order < 0 || (order == 0 && CountTouchedArguments(kernel, kernels_[*other]) >
                                        CountTouchedArguments(kernel, kernels_[*best]))) {
      best = other;
    }
  }
  const uint32_t chosen = *best;
  equal.erase(best);
  taken_[chosen] = true;
  return chosen;
}

const MeasuredKernel* LaunchMatcher::Take(native::Handle id, const native::Kernel* kernel,
                                          absl::Span<const native::Dependency> dependencies) {
  Indexes before;
  for (const native::Dependency& dependency : dependencies) {
    for (const uint32_t index : nearest_[dependency.node]) {
      if (before.size() < kMaxNearest) before.push_back(index);
    }
  }
  const auto equal = kernel == nullptr ? left_.end() : left_.find(KeyOfLaunch(*kernel));
  if (equal == left_.end() || equal->second.empty()) {
    nearest_[id] = std::move(before);
    return nullptr;
  }
  const uint32_t chosen = Choose(*kernel, before, equal->second);
  nearest_[id] = {chosen};
  return &kernels_[chosen];
}

}  // namespace gpugraph
