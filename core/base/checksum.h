// A checksum that a GPU's threads can share out: the sum of a term for each word. It finds
// accidents, and is no defence against intent.
#pragma once

#include <cstdint>
#include <cstring>

#include "core/base/small_float.h"

namespace gpugraph {

// For one `position` no two words have the same, so a change of one word always shows in the sum.
GG_KERNEL_CODE inline uint64_t ChecksumTerm(uint64_t word, uint64_t position) {
  constexpr uint64_t kOdd = 0x9E37'79B9'7F4A'7C15;
  uint64_t term = word + (position + 1) * kOdd;
  term = (term ^ term >> 32) * kOdd;
  term = (term ^ term >> 29) * kOdd;
  return term ^ term >> 32;
}

// Of the bytes that lie at `offset`, a multiple of 8, in a larger whole. Those of its parts add up
// to the whole's. A last word that is short is filled with zeros.
inline uint64_t Checksum(const char* bytes, uint64_t size, uint64_t offset = 0) {
  uint64_t sum = 0;
  uint64_t word = 0;
  for (uint64_t i = 0; i < size / 8; ++i) {
    std::memcpy(&word, bytes + i * 8, 8);
    sum += ChecksumTerm(word, offset / 8 + i);
  }
  if (size % 8 == 0) return sum;
  word = 0;
  std::memcpy(&word, bytes + size / 8 * 8, size % 8);
  return sum + ChecksumTerm(word, offset / 8 + size / 8);
}

}  // namespace gpugraph
