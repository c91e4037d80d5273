// The memory where patched kernels note what they do. Host and device share this.
#pragma once

#include <cstdint>

namespace gpugraph::cuda::meter {

// Each run of a kernel has a number: its grid's id plus its launch's offset.
inline constexpr int kNumberBits = 23;
inline constexpr uint32_t kNumbers = 1U << kNumberBits;

// What the patches get as a launch's data: from the top, kSeal, the table's address, the offset,
// and whether to measure. Once the Sanitizer API has been given data for one launch, it hands
// uninitialised bytes to any that has none, such as one from the device. The seal tells those.
inline constexpr uint64_t kSeal = 0x1A5D;
inline constexpr int kSealShift = 51;
inline constexpr int kTableShift = kNumberBits + 1;
inline constexpr int kPageShift = 21;

inline constexpr uint32_t kChunkWords = 32;
inline constexpr uint32_t kMaxChunks = 1U << 20;
// Past this many, what would need a new fine chunk is rounded to sectors, to leave room for the
// rest.
inline constexpr uint32_t kMaxExactChunks = kMaxChunks / 4;
inline constexpr int kSlotBits = 21;
inline constexpr uint32_t kOverflowFlags = 1U << 16;

// A chunk's key is, from the top: a number, whether it is coarse, a Touch, and its place.
inline constexpr int kTouchShift = 38;
inline constexpr int kCoarseShift = kTouchShift + 2;
inline constexpr int kNumberShift = kCoarseShift + 1;
// A bit stands for a byte, or in a coarse chunk for this many. Most kernels touch whole sectors.
inline constexpr uint32_t kSectorBytes = 32;

// What one run of a kernel touched, in one way, of one aligned piece of memory.
struct Chunk {
  uint64_t key;
  uint32_t bits[kChunkWords];
};

// The bytes between which one instruction of a run has kept.
struct Span {
  // From the top: the number plus one, a Touch, and the low half of the instruction's address.
  uint64_t key;
  // Inverted, so that both start at 0 and only grow.
  uint64_t not_begin;
  uint64_t end;
};
inline constexpr int kSpanSlotBits = 16;

inline constexpr uint32_t kKernelSlots = 1U << 15;
inline constexpr int kPageSlotBits = 16;
inline constexpr uint32_t kPageSlots = 1U << kPageSlotBits;

// Host memory, so that it can be read while a kernel hangs and after one has faulted. Times are
// the device's nanoseconds.
struct Board {
  // The first sign of a run: its entry if that is patched, or else an access or a thread's end.
  struct alignas(16) Beginning {
    uint32_t grid;
    uint32_t number : kNumberBits;
    // How many runs have begun in its slot.
    uint32_t count : 32 - kNumberBits;
    uint64_t time;
  };
  struct Kernel {
    Beginning last;
    uint32_t ended;
    // It changes as threads finish.
    uint32_t beat;
  };
  // The first access of a run to a page, and again every quarter of a second. An access that
  // faults is always one of these.
  struct alignas(16) Access {
    uint64_t address;
    uint32_t number : kNumberBits;
    uint32_t size : 7;
    uint32_t how : 2;
    uint32_t time;
  };

  // By the low bits of a number.
  Kernel kernels[kKernelSlots];
  Access accesses[kPageSlots];
  // The low half of the address of each one's instruction, if those are told apart.
  uint32_t instructions[kPageSlots];
};

struct Table {
  struct Header {
    // It counts on past kMaxChunks.
    uint32_t chunks_used;
    // By the low bits of a number.
    uint8_t overflowed[kOverflowFlags];
    uint8_t rounded[kOverflowFlags];
  };
  struct Kernel {
    uint32_t threads_ended;
    uint32_t runs_begun;
    uint32_t runs_ended;
  };

  Board* board;
  Kernel kernels[kKernelSlots];
  // What Board::accesses has been told of.
  uint64_t pages[kPageSlots];

  // All from here on is cleared for new measurements.
  Header header;
  Span spans[1U << kSpanSlotBits];
  // A hash table from a key to its chunk's index plus one.
  uint64_t keys[1U << kSlotBits];
  uint32_t indexes[1U << kSlotBits];
  Chunk chunks[kMaxChunks];
};

}  // namespace gpugraph::cuda::meter
