#include "core/device/cuda/meter/board_reader.h"

#include <algorithm>

namespace gpugraph::cuda::meter {
namespace {

constexpr size_t kMaxLastAccesses = 256;

bool IsRunning(const Board::Kernel& kernel) {
  return static_cast<int8_t>(kernel.last.count - kernel.ended) > 0;
}

}  // namespace

void BoardReader::LookAtAccesses(absl::flat_hash_map<uint32_t, RunningKernel>& by_number) {
  for (uint32_t slot = 0; slot < kPageSlots; ++slot) {
    const Board::Access now = board_.accesses[slot];
    const Board::Access before = std::exchange(accesses_[slot], now);
    const auto kernel = now.time == before.time ? by_number.end() : by_number.find(now.number);
    if (kernel == by_number.end()) continue;
    if (now.address == before.address && now.number == before.number) {
      kernel->second.polled = now.address;
    } else {
      kernel->second.touches_more = true;
    }
  }
}

std::vector<RunningKernel> BoardReader::Look() {
  absl::flat_hash_map<uint32_t, RunningKernel> by_number;
  for (uint32_t slot = 0; slot < kKernelSlots; ++slot) {
    const Board::Kernel now = board_.kernels[slot];
    Seen& seen = kernels_[slot];
    const bool began = now.last.time != seen.kernel.last.time;
    const bool active = began || IsRunning(now);
    if (active && seen.active && now.last.number == seen.kernel.last.number) {
      by_number[now.last.number] = {.grid = grid_base_ | now.last.grid,
                                    .advanced = began || now.beat != seen.kernel.beat};
    }
    seen = {now, active};
  }
  if (!by_number.empty()) LookAtAccesses(by_number);
  std::vector<RunningKernel> running;
  for (auto& [number, kernel] : by_number) running.push_back(std::move(kernel));
  std::ranges::sort(running, {}, &RunningKernel::grid);
  return running;
}

std::vector<SeenAccess> BoardReader::LastAccesses(uint32_t number) const {
  const uint32_t began = board_.kernels[number % kKernelSlots].last.time;
  std::vector<std::pair<int32_t, SeenAccess>> timed;
  for (uint32_t slot = 0; slot < kPageSlots; ++slot) {
    const Board::Access access = board_.accesses[slot];
    if (access.size == 0 || access.number != number) continue;
    timed.push_back(
        {static_cast<int32_t>(access.time - began),
         {access.address, access.size, static_cast<Touch>(access.how), board_.instructions[slot]}});
  }
  std::ranges::sort(timed, std::greater(), [](const auto& one) { return one.first; });
  std::vector<SeenAccess> accesses;
  for (size_t i = 0; i < std::min(timed.size(), kMaxLastAccesses); ++i)
    accesses.push_back(timed[i].second);
  return accesses;
}

std::vector<RunningKernel> BoardReader::LastRunning() const {
  const Board::Kernel& latest = *std::ranges::max_element(
      board_.kernels, {}, [](const Board::Kernel& kernel) { return kernel.last.time; });
  std::vector<RunningKernel> running;
  for (const Board::Kernel& kernel : board_.kernels) {
    if (kernel.last.time == 0 || (&kernel != &latest && !IsRunning(kernel))) continue;
    running.push_back({.grid = grid_base_ | kernel.last.grid,
                       .ended = !IsRunning(kernel),
                       .accesses = LastAccesses(kernel.last.number)});
  }
  return running;
}

uint64_t BoardReader::Progress() const {
  uint64_t sum = 0;
  for (const Board::Kernel& kernel : board_.kernels) sum += kernel.last.time + kernel.beat;
  return sum;
}

}  // namespace gpugraph::cuda::meter
