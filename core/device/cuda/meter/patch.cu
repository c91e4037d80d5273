// What the Sanitizer API calls as each thread begins and ends, and before each instruction that
// touches global memory.
#include "core/device/cuda/meter/table.h"

namespace gpugraph::cuda::meter {
namespace {

enum : uint32_t { kRead = 1, kWrite = 2, kAtomic = 3 };
constexpr uint32_t kPrefetchFlag = 0x8;
// Atomics of system scope, and from the 13.2 library on, volatile and scoped accesses.
constexpr uint32_t kStrongFlags = 0x4 | 0x40 | 0x80;
constexpr int kMaxProbes = 64;
constexpr int kAddressBits = 48;
constexpr uint64_t kScatter = 0x9E3779B97F4A7C15;
// A word's key is its chunk's, without the number, and then its index there.
constexpr int kIndexBits = 5;
constexpr uint64_t kCoarseWord = 1ULL << (kCoarseShift + kIndexBits);
constexpr uint64_t kPlaceOfWord = (1ULL << (kTouchShift + kIndexBits)) - 1;

#define GG_INLINE __device__ __forceinline__

GG_INLINE uint32_t Lane() {
  uint32_t lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  return lane;
}

GG_INLINE uint32_t Time() {
  uint32_t time = 0;
  asm volatile("mov.u32 %0, %%globaltimer_lo;" : "=r"(time));
  return time;
}

GG_INLINE uint32_t Grid() {
  uint64_t grid = 0;
  asm("mov.u64 %0, %%gridid;" : "=l"(grid));
  return grid;
}

GG_INLINE bool Leads(uint32_t lanes) { return Lane() + 1 == __ffs(lanes); }

struct Launch {
  GG_INLINE bool sealed() const { return word >> kSealShift == kSeal; }
  GG_INLINE bool measured() const { return (word & 1) != 0; }
  GG_INLINE uint32_t number() const { return (Grid() + (word >> 1)) % kNumbers; }
  GG_INLINE Table& table() const {
    return *reinterpret_cast<Table*>(word % (1ULL << kSealShift) >> kTableShift << kPageShift);
  }

  uint64_t word;
};

template <typename T>
GG_INLINE T Fresh(const T& value) {
  return *static_cast<const volatile T*>(&value);
}

// In one piece, so that the host never sees half of it.
template <typename T>
GG_INLINE void Post(T& on_board, uint4 value) {
  __stwt(reinterpret_cast<uint4*>(&on_board), value);
}

GG_INLINE void NoteBeginning(Launch launch) {
  const uint32_t slot = launch.number() % kKernelSlots;
  Table::Kernel& kernel = launch.table().kernels[slot];
  const uint32_t count = Fresh(kernel.runs_ended) + 1;
  if (Fresh(kernel.runs_begun) == count || atomicExch(&kernel.runs_begun, count) == count) return;
  uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  Post(launch.table().board->kernels[slot].last,
       make_uint4(Grid(), launch.number() | count << kNumberBits, time, time >> 32));
}

GG_INLINE void NotePage(Launch launch, uint64_t address, uint32_t size, uint32_t how,
                        uint32_t instruction = 0) {
  const bool misaligned = (address & (size - 1)) != 0;
  const uint64_t page =
      ((address >> kPageShift << 1 | misaligned) << kNumberBits | launch.number());
  const uint32_t slot = page * kScatter >> (64 - kPageSlotBits);
  const uint64_t noted = page << 4 | Time() >> 28;
  auto* last = reinterpret_cast<unsigned long long*>(&launch.table().pages[slot]);
  if (__ldca(last) == noted) return;
  if (atomicExch(last, noted) != noted) {
    NoteBeginning(launch);
    if (instruction != 0) __stwt(&launch.table().board->instructions[slot], instruction);
    Post(launch.table().board->accesses[slot],
         make_uint4(address, address >> 32, launch.number() | size << kNumberBits | how << 30,
                    Time()));
  }
  *last = noted;  // for this processor's cache
}

// Returns false if the word is fine, and there is room only for coarse ones.
GG_INLINE bool TrySetBits(Launch launch, uint64_t word, uint32_t mask) {
  Table& table = launch.table();
  const uint64_t key = uint64_t{launch.number()} << kNumberShift | word >> kIndexBits;
  uint32_t slot = key * kScatter >> (64 - kSlotBits);
#pragma unroll 1
  for (int probe = 0; probe < kMaxProbes; ++probe, slot = (slot + 1) % (1U << kSlotBits)) {
    uint64_t holder = Fresh(table.keys[slot]);
    if (holder == 0) {
      const uint32_t used = Fresh(table.header.chunks_used);
      if (used >= kMaxExactChunks && (word & kCoarseWord) == 0) return false;
      if (used >= kMaxChunks) break;
      holder = atomicCAS(reinterpret_cast<unsigned long long*>(&table.keys[slot]), 0, key);
      if (holder == 0) {
        const uint32_t index = atomicAdd(&table.header.chunks_used, 1);
        if (index < kMaxChunks) table.chunks[index].key = key;
        atomicExch(&table.indexes[slot], index + 1);
        holder = key;
      }
    }
    if (holder != key) continue;
    uint32_t index = 0;
    // The thread that took the slot is two instructions from filling it.
    while (index == 0) index = Fresh(table.indexes[slot]);
    if (index > kMaxChunks) break;
    atomicOr(&table.chunks[index - 1].bits[word % kChunkWords], mask);
    return true;
  }
  table.header.overflowed[launch.number() % kOverflowFlags] = 1;
  return true;
}

GG_INLINE uint64_t WordOf(uint64_t address, uint64_t how) {
  return how << (kTouchShift + kIndexBits) | address / kSectorBytes;
}

GG_INLINE uint32_t MaskOf(uint64_t address, uint32_t size) {
  return ~0U >> (kSectorBytes - size) << address % kSectorBytes;
}

// A whole sector becomes one bit of a coarse word.
GG_INLINE void Coarsen(uint64_t& word, uint32_t& mask) {
  if (word == 0 || mask != ~0U || (word & kCoarseWord) != 0) return;
  mask = 1U << word % 32;
  word = kCoarseWord | (word & ~kPlaceOfWord) | (word & kPlaceOfWord) / 32;
}

GG_INLINE void SetBits(Launch launch, uint64_t word, uint32_t mask) {
  while (!TrySetBits(launch, word, mask)) {
    launch.table().header.rounded[launch.number() % kOverflowFlags] = 1;
    mask = ~0U;
    Coarsen(word, mask);
  }
}

GG_INLINE void Raise(uint64_t& most, uint64_t value) {
  if (value > Fresh(most)) atomicMax(reinterpret_cast<unsigned long long*>(&most), value);
}

// A lane leaves it to a neighbour that goes further.
GG_INLINE void NoteSpan(Launch launch, uint64_t address, uint32_t size, uint32_t how,
                        uint32_t instruction) {
  const uint32_t lanes = __activemask();
  const uint32_t peers = __match_any_sync(lanes, instruction);
  const uint64_t next = __shfl_down_sync(lanes, address, 1);
  const uint64_t previous = __shfl_up_sync(lanes, address, 1);
  const bool last = (peers >> Lane() & 2) == 0 || next < address;
  const bool first = (peers << 1 >> Lane() & 1) == 0 || previous > address;
  if (!first && !last) return;
  const uint64_t key = (uint64_t{launch.number() + 1} << 2 | how) << 32 | instruction;
  uint32_t slot = key * kScatter >> (64 - kSpanSlotBits);
#pragma unroll 1
  for (int probe = 0; probe < kMaxProbes; ++probe, slot = (slot + 1) % (1U << kSpanSlotBits)) {
    Span& span = launch.table().spans[slot];
    uint64_t holder = Fresh(span.key);
    if (holder == 0) holder = atomicCAS(reinterpret_cast<unsigned long long*>(&span.key), 0, key);
    if (holder != 0 && holder != key) continue;
    Raise(span.not_begin, ~address);
    return Raise(span.end, address + size);
  }
}

// Lanes pool their bits, so that a warp that touches neighbouring bytes looks up one word.
GG_INLINE int Note(void* data, uint64_t address, uint32_t size, uint32_t how,
                   uint32_t instruction = 0) {
  const Launch launch{reinterpret_cast<uint64_t>(data)};
  if (!launch.sealed()) return 0;
  NotePage(launch, address, size, how, instruction);
  if (!launch.measured() || address >> kAddressBits != 0) return 0;
  if (instruction != 0) NoteSpan(launch, address, size, how, instruction);
  uint64_t word = WordOf(address, how);
  uint32_t mask = MaskOf(address, size);
  const uint32_t lanes = __activemask();
#pragma unroll 1
  for (uint32_t step = 1; step < 32; step *= 2) {
    const uint64_t their_word = __shfl_xor_sync(lanes, word, step);
    const uint32_t their_mask = __shfl_xor_sync(lanes, mask, step);
    if ((lanes >> (Lane() ^ step) & 1) != 0 && their_word == word) {
      mask |= their_mask;
      if ((Lane() & step) != 0) word = 0;
    }
    Coarsen(word, mask);
  }
  if (word != 0) SetBits(launch, word, mask);
  return 0;
}

GG_INLINE int NoteAccess(void* data, void* address, uint32_t size, uint32_t flags,
                         uint32_t instruction) {
  if ((flags & kPrefetchFlag) != 0 || (flags & kAtomic) == 0) return 0;
  return Note(data, reinterpret_cast<uint64_t>(address), size,
              (flags & kStrongFlags) != 0 ? kAtomic : flags & kAtomic, instruction);
}

// All active lanes have the same range.
GG_INLINE int NoteBulk(void* data, uint64_t address, uint32_t blocks, uint32_t how) {
  constexpr uint32_t kBlockBytes = 16;
  const Launch launch{reinterpret_cast<uint64_t>(data)};
  if (!launch.sealed() || !Leads(__activemask())) return 0;
  NotePage(launch, address, kBlockBytes, how);
  if (!launch.measured() || address >> kAddressBits != 0) return 0;
  for (uint32_t left = blocks * kBlockBytes; left > 0;) {
    uint32_t size = min(left, kSectorBytes - static_cast<uint32_t>(address % kSectorBytes));
    uint64_t word = WordOf(address, how);
    uint32_t mask = MaskOf(address, size);
    Coarsen(word, mask);
    if (address % (32 * kSectorBytes) == 0 && left >= 32 * kSectorBytes) {
      mask = ~0U;
      size = 32 * kSectorBytes;
    }
    SetBits(launch, word, mask);
    address += size;
    left -= size;
  }
  return 0;
}

}  // namespace

// The Sanitizer API fixes these signatures.
#define GG_PATCH extern "C" __device__ __noinline__ int

GG_PATCH OnBegin(void* data, uint64_t) {
  const Launch launch{reinterpret_cast<uint64_t>(data)};
  if (launch.sealed() && Leads(__activemask())) NoteBeginning(launch);
  return 0;
}

GG_PATCH OnEnd(void* data, uint64_t) {
  constexpr int kBeatShift = 13;
  const Launch launch{reinterpret_cast<uint64_t>(data)};
  const uint32_t lanes = __activemask();
  if (!Leads(lanes) || !launch.sealed()) return 0;
  NoteBeginning(launch);
  const uint32_t slot = launch.number() % kKernelSlots;
  Table::Kernel& kernel = launch.table().kernels[slot];
  const uint32_t all = gridDim.x * gridDim.y * gridDim.z * blockDim.x * blockDim.y * blockDim.z;
  const uint32_t before = atomicAdd(&kernel.threads_ended, __popc(lanes));
  const uint32_t after = before + __popc(lanes);
  if (before < all && after >= all) {
    atomicSub(&kernel.threads_ended, all);
    launch.table().board->kernels[slot].ended = atomicAdd(&kernel.runs_ended, 1) + 1;
  } else if (before >> kBeatShift != after >> kBeatShift) {
    launch.table().board->kernels[slot].beat = after;
  }
  return 0;
}

GG_PATCH OnAccess(void* data, uint64_t, void* address, uint32_t size, uint32_t flags, const void*) {
  return NoteAccess(data, address, size, flags, 0);
}

GG_PATCH OnInstruction(void* data, uint64_t instruction, void* address, uint32_t size,
                       uint32_t flags, const void*) {
  return NoteAccess(data, address, size, flags, instruction);
}

GG_PATCH OnAsyncCopy(void* data, uint64_t, void* source, uint32_t, uint32_t size) {
  return source == nullptr ? 0 : Note(data, reinterpret_cast<uint64_t>(source), size, kRead);
}

GG_PATCH OnBulkLoad(void* data, uint64_t, uint64_t source, uint32_t, uint32_t, uint32_t blocks,
                    uint32_t) {
  return NoteBulk(data, source, blocks & 0xFFFF, kRead);
}

GG_PATCH OnBulkStore(void* data, uint64_t, uint64_t destination, uint32_t, uint32_t blocks) {
  return NoteBulk(data, destination, blocks, kWrite);
}

GG_PATCH OnBulkReduction(void* data, uint64_t, uint64_t destination, uint32_t, uint32_t blocks) {
  return NoteBulk(data, destination, blocks, kAtomic);
}

}  // namespace gpugraph::cuda::meter
