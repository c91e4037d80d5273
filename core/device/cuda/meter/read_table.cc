#include "core/device/cuda/meter/read_table.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <memory>

#include "core/device/cuda/meter/table.h"

namespace gpugraph::cuda::meter {
namespace {

constexpr uint32_t kChunksAtOnce = 1 << 15;
// These bound the host's memory, which may be another program's.
constexpr size_t kMaxRunsOfKernel = 1 << 20;
constexpr size_t kMaxRunsAtOnce = 1 << 23;

void AddChunk(const Chunk& chunk, std::vector<TouchedRun>& runs) {
  const auto how = static_cast<Touch>(chunk.key >> kTouchShift & 3);
  const uint64_t unit = (chunk.key >> kCoarseShift & 1) != 0 ? kSectorBytes : 1;
  uint64_t bit = chunk.key % (uint64_t{1} << kTouchShift) * kChunkWords * 32;
  for (const uint32_t word : chunk.bits) {
    for (uint64_t rest = word; rest != 0;) {
      const int first = std::countr_zero(rest);
      const int end = first + std::countr_one(rest >> first);
      ExtendRuns({(bit + first) * unit, (bit + end) * unit, how}, runs);
      rest = rest >> end << end;
    }
    bit += 32;
  }
}

absl::Status Fetch(void* to, CUdeviceptr from, size_t size, CUstream stream) {
  GG_CU_OR_RETURN(cuMemcpyDtoHAsync, to, from, size, stream);
  return GG_CU(cuStreamSynchronize, stream);
}

}  // namespace

absl::StatusOr<uint32_t> ReadTable(CUdeviceptr table, CUstream stream, uint32_t first_chunk,
                                   const KernelsByNumber& kernels) {
  const auto header = std::make_unique<Table::Header>();
  GG_RETURN_IF_ERROR(Fetch(header.get(), table + offsetof(Table, header), sizeof(*header), stream));
  for (const auto& [number, kernel] : kernels) {
    kernel->overflowed |= header->overflowed[number % kOverflowFlags] != 0;
    kernel->rounded = header->rounded[number % kOverflowFlags] != 0;
  }

  size_t total = 0;
  std::vector<Chunk> chunks;
  const uint32_t used = std::min(header->chunks_used, kMaxChunks);
  for (uint32_t done = first_chunk; done < used; done += chunks.size()) {
    chunks.resize(std::min(used - done, kChunksAtOnce));
    GG_RETURN_IF_ERROR(Fetch(chunks.data(), table + offsetof(Table, chunks) + done * sizeof(Chunk),
                             chunks.size() * sizeof(Chunk), stream));
    for (const Chunk& chunk : chunks) {
      const auto found = kernels.find(chunk.key >> kNumberShift);
      if (found == kernels.end()) continue;
      MeasuredKernel& kernel = *found->second;
      const size_t before = kernel.runs.size();
      if (before > kMaxRunsOfKernel || total > kMaxRunsAtOnce) {
        kernel.overflowed = true;
        continue;
      }
      AddChunk(chunk, kernel.runs);
      total += kernel.runs.size() - before;
    }
  }
  for (const auto& [number, kernel] : kernels) SortAndJoin(kernel->runs);
  return used;
}

absl::Status ReadSpans(CUdeviceptr table, CUstream stream, const KernelsByNumber& kernels) {
  std::vector<Span> spans(1U << kSpanSlotBits);
  GG_RETURN_IF_ERROR(
      Fetch(spans.data(), table + offsetof(Table, spans), sizeof(Table::spans), stream));
  for (const Span& span : spans) {
    const auto found = kernels.find((span.key >> 34) - 1);
    if (found == kernels.end()) continue;
    found->second->spans.push_back(
        {static_cast<uint32_t>(span.key),
         {~span.not_begin, span.end, static_cast<Touch>(span.key >> 32 & 3)}});
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::cuda::meter
