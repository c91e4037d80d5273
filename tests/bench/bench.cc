#include "tests/bench/bench.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace gpugraph::bench {

std::vector<double> Medians(int rounds, int block,
                            const std::vector<std::function<void()>>& sides) {
  std::vector<std::vector<double>> samples(sides.size());
  for (int round = 0; round < rounds; ++round) {
    for (size_t side = 0; side < sides.size(); ++side) {
      for (int i = 0; i < block; ++i) {
        const auto start = std::chrono::steady_clock::now();
        sides[side]();
        const auto time = std::chrono::steady_clock::now() - start;
        samples[side].push_back(std::chrono::duration<double, std::micro>(time).count());
      }
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::ranges::sort(times);
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

void Must(const absl::Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}

}  // namespace gpugraph::bench
