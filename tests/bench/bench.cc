#include "tests/bench/bench.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace gpugraph::bench {

std::string NeedsGpu(const v1::Device& device) {
  return device.kind() == v1::DEVICE_KIND_CUDA ? "" : "it needs a GPU";
}

double Microseconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

double Quantile(std::vector<double> values, double share) {
  std::ranges::sort(values);
  return values[std::min<size_t>(values.size() * share, values.size() - 1)];
}

namespace {

std::vector<double> MediansInBlocks(int rounds, int block, size_t sides,
                                    const std::function<double(size_t)>& sample) {
  std::vector<std::vector<double>> samples(sides);
  for (int round = 0; round < rounds; ++round) {
    for (size_t side = 0; side < sides; ++side) {
      for (int i = 0; i < block; ++i) samples[side].push_back(sample(side));
    }
  }
  std::vector<double> medians(sides);
  for (size_t side = 0; side < sides; ++side) medians[side] = Quantile(samples[side], 0.5);
  return medians;
}

}  // namespace

std::vector<double> MediansOf(int rounds, const std::vector<std::function<double()>>& sides) {
  return MediansInBlocks(rounds, 1, sides.size(), [&](size_t side) { return sides[side](); });
}

std::vector<double> Medians(int rounds, int block,
                            const std::vector<std::function<void()>>& sides) {
  return MediansInBlocks(rounds, block, sides.size(),
                         [&](size_t side) { return Microseconds(sides[side]); });
}

void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

}  // namespace gpugraph::bench
