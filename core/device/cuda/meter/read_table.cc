#include "core/device/cuda/meter/read_table.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>
#include <tuple>

#include "absl/container/flat_hash_map.h"
#include "core/device/cuda/meter/table.h"

namespace gpugraph::cuda::meter {
namespace {

constexpr uint32_t kChunksAtOnce = 1 << 15;
// These bound the host's memory, which may be another program's.
constexpr size_t kMaxRunsOfKernel = 1 << 20;
constexpr size_t kMaxRunsOfLaunch = 1 << 23;

void Extend(std::vector<TouchedRun>& runs, const TouchedRun& next) {
  if (!runs.empty() && runs.back().how == next.how && runs.back().end == next.begin) {
    runs.back().end = next.end;
  } else {
    runs.push_back(next);
  }
}

void AddChunk(const Chunk& chunk, std::vector<TouchedRun>& runs) {
  const auto how = static_cast<Touch>(chunk.key >> kTouchShift & 3);
  uint64_t address = chunk.key % (uint64_t{1} << kTouchShift) << kChunkShift;
  for (const uint32_t word : chunk.bits) {
    for (uint64_t rest = word; rest != 0;) {
      const int first = std::countr_zero(rest);
      const int end = first + std::countr_one(rest >> first);
      Extend(runs, {address + first, address + end, how});
      rest = rest >> end << end;
    }
    address += 32;
  }
}

void SortAndJoin(std::vector<TouchedRun>& runs) {
  std::ranges::sort(runs, {}, [](const TouchedRun& run) { return std::pair(run.how, run.begin); });
  std::vector<TouchedRun> joined;
  for (const TouchedRun& run : runs) Extend(joined, run);
  runs = std::move(joined);
}

}  // namespace

absl::Status ReadTable(CUdeviceptr table, const std::vector<uint64_t>& grid_ids,
                       std::vector<MeasuredKernel>& kernels) {
  const auto header = std::make_unique<Header>();
  GG_CU_OR_RETURN(cuMemcpyDtoH, header.get(), table, sizeof(Header));
  absl::flat_hash_map<uint64_t, MeasuredKernel*> by_grid;
  for (size_t i = 0; i < kernels.size(); ++i) {
    kernels[i].overflowed = header->overflowed[grid_ids[i] % kOverflowFlags] != 0;
    // What two grids of one id touched belongs to neither.
    const auto [entry, first] =
        by_grid.try_emplace(grid_ids[i] << kGridShift >> kGridShift, &kernels[i]);
    if (!first) entry->second = nullptr;
  }

  size_t total = 0;
  std::vector<Chunk> chunks;
  const uint32_t used = std::min(header->chunks_used, kMaxChunks);
  for (uint32_t done = 0; done < used; done += chunks.size()) {
    chunks.resize(std::min(used - done, kChunksAtOnce));
    GG_CU_OR_RETURN(cuMemcpyDtoH, chunks.data(),
                    table + offsetof(Table, chunks) + done * sizeof(Chunk),
                    chunks.size() * sizeof(Chunk));
    for (const Chunk& chunk : chunks) {
      const auto found = by_grid.find(chunk.key >> kGridShift);
      if (found == by_grid.end() || found->second == nullptr) continue;
      MeasuredKernel& kernel = *found->second;
      const size_t before = kernel.runs.size();
      if (before > kMaxRunsOfKernel || total > kMaxRunsOfLaunch) {
        kernel.overflowed = true;
        continue;
      }
      AddChunk(chunk, kernel.runs);
      total += kernel.runs.size() - before;
    }
  }
  for (MeasuredKernel& kernel : kernels) SortAndJoin(kernel.runs);
  return absl::OkStatus();
}

}  // namespace gpugraph::cuda::meter
