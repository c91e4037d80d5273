// What the Sanitizer API calls before each instruction that touches global memory.
#include "core/device/cuda/meter/table.h"

namespace gpugraph::cuda::meter {
namespace {

enum : uint32_t { kRead = 1, kWrite = 2, kAtomic = 3 };
constexpr uint32_t kPrefetchFlag = 0x8;
// Volatile and scoped accesses, with which kernels signal to one another on purpose.
constexpr uint32_t kStrongFlags = 0x4 | 0x40 | 0x80;
constexpr int kMaxProbes = 128;

template <typename T>
__device__ __forceinline__ T Fresh(const T& value) {
  return *static_cast<const volatile T*>(&value);
}

// Null if the table is full.
__device__ __forceinline__ Chunk* ChunkOf(Table& table, uint64_t key) {
  uint32_t slot = (key * 0x9E3779B97F4A7C15) >> (64 - kSlotBits);
  for (int probe = 0; probe < kMaxProbes; ++probe, slot = (slot + 1) % (1U << kSlotBits)) {
    uint64_t holder = Fresh(table.keys[slot]);
    if (holder == 0) {
      if (Fresh(table.header.chunks_used) >= kMaxChunks) return nullptr;
      holder = atomicCAS(reinterpret_cast<unsigned long long*>(&table.keys[slot]), 0, key);
      if (holder == 0) {
        const uint32_t index = atomicAdd(&table.header.chunks_used, 1);
        if (index < kMaxChunks) table.chunks[index].key = key;
        atomicExch(&table.numbers[slot], index + 1);
        holder = key;
      }
    }
    if (holder != key) continue;
    uint32_t number = 0;
    // The thread that took the slot is two instructions from filling it.
    while (number == 0) number = Fresh(table.numbers[slot]);
    return number <= kMaxChunks ? &table.chunks[number - 1] : nullptr;
  }
  return nullptr;
}

__device__ __forceinline__ int Note(void* data, uint64_t address, uint32_t size, uint64_t how) {
  auto* table = static_cast<Table*>(data);
  if (table == nullptr || address == 0 || table->header.enabled == 0) return 0;
  uint64_t grid = 0;
  asm("mov.u64 %0, %%gridid;" : "=l"(grid));
  while (size > 0) {
    Chunk* chunk =
        ChunkOf(*table, grid << kGridShift | how << kTouchShift | address >> kChunkShift);
    if (chunk == nullptr) {
      table->header.overflowed[grid % kOverflowFlags] = 1;
      break;
    }
    const uint32_t first = address % 32;
    const uint32_t count = min(size, 32 - first);
    const uint32_t mask = ~0U >> (32 - count) << first;
    uint32_t& word = chunk->bits[address / 32 % kChunkWords];
    if ((Fresh(word) & mask) != mask) atomicOr(&word, mask);
    address += count;
    size -= count;
  }
  return 0;
}

}  // namespace

// The Sanitizer API fixes these signatures.
extern "C" __device__ __noinline__ int OnAccess(void* data, uint64_t, void* address, uint32_t size,
                                                uint32_t flags, const void*) {
  if ((flags & kPrefetchFlag) != 0 || (flags & kAtomic) == 0) return 0;
  return Note(data, reinterpret_cast<uint64_t>(address), size,
              (flags & kStrongFlags) != 0 ? kAtomic : flags & kAtomic);
}

extern "C" __device__ __noinline__ int OnAsyncCopy(void* data, uint64_t, void* source, uint32_t,
                                                   uint32_t size) {
  return Note(data, reinterpret_cast<uint64_t>(source), size, kRead);
}

extern "C" __device__ __noinline__ int OnBulkLoad(void* data, uint64_t, uint64_t source, uint32_t,
                                                  uint32_t, uint32_t blocks, uint32_t) {
  return Note(data, source, (blocks & 0xFFFF) * 16, kRead);
}

extern "C" __device__ __noinline__ int OnBulkStore(void* data, uint64_t, uint64_t destination,
                                                   uint32_t, uint32_t blocks) {
  return Note(data, destination, blocks * 16, kWrite);
}

}  // namespace gpugraph::cuda::meter
