// The table in device memory where patched kernels note what they touch. Host and device share
// this.
#pragma once

#include <cstdint>

namespace gpugraph::cuda::meter {

inline constexpr int kChunkShift = 10;
inline constexpr uint32_t kChunkWords = (1U << kChunkShift) / 32;
// Enough for one launch to touch 4 GiB, counting each node's reads and writes apart.
inline constexpr uint32_t kMaxChunks = 1U << 22;
inline constexpr int kSlotBits = 23;
inline constexpr uint32_t kOverflowFlags = 1U << 16;

// A key is a grid's id, a Touch, and an address without its low kChunkShift bits.
inline constexpr int kTouchShift = 48 - kChunkShift;
inline constexpr int kGridShift = kTouchShift + 2;

// One bit for each byte of one aligned piece of memory that one grid touched in one way.
struct Chunk {
  uint64_t key;
  uint32_t bits[kChunkWords];
};

struct Header {
  uint32_t enabled;
  // It counts on past kMaxChunks.
  uint32_t chunks_used;
  // By the low bits of a grid's id.
  uint8_t overflowed[kOverflowFlags];
};

struct Table {
  Header header;
  // A hash table from a key to its chunk's index plus one.
  uint64_t keys[1U << kSlotBits];
  uint32_t numbers[1U << kSlotBits];
  Chunk chunks[kMaxChunks];
};

}  // namespace gpugraph::cuda::meter
