// The built-in kernel with which a capsule's memory is looked at where it lies. Each block takes
// one job at a time from a board in host memory.
#pragma once

#include <cstdint>
#include <type_traits>

#include "core/base/checksum.h"
#include "core/capsule/tally.h"

namespace gpugraph::builtin {

enum class SurveyAction : uint32_t {
  kChecksum,
  kTally,
  kTallyChanged,  // the elements that differ from the shadow's
  kCopyToShadow,
  kZero,
  kMarkNans,
  kClearNans,
};

struct SurveyJob {
  SurveyAction action;
  uint32_t format;  // of the NaNs to mark or clear
  uint64_t address;
  uint64_t size;
  uint64_t offset;  // in its region, for the checksum
  uint64_t shadow;
};

struct SurveyBoard {
  static constexpr uint64_t kJobs = 8192;

  uint64_t count;
  SurveyJob jobs[kJobs];
  uint64_t checksums[kJobs];
  capsule::Tally tallies[kJobs];
};

struct Survey {
  template <typename T, typename Thread, typename Call>
  GG_KERNEL_CODE static void Run(const Call& call, Thread& thread) {
    // One copy of the code is enough.
    if constexpr (std::is_same_v<T, uint8_t>) {
      SurveyBoard& board = *call.template Buffer<SurveyBoard>(0);
      const uint64_t count = board.count;
      for (uint64_t i = thread.block(); i < count; i += thread.blocks()) {
        const SurveyJob job = board.jobs[i];
        if (job.action == SurveyAction::kChecksum) {
          Total(SumOf(job, thread), board.checksums[i], thread);
        } else if (job.action <= SurveyAction::kTallyChanged) {
          Count(job, board.tallies[i], thread);
        } else {
          Change(job, thread);
        }
      }
    }
  }

 private:
  // A variable may lie at any address, and anything may end within a word.
  GG_KERNEL_CODE static uint64_t Load(uint64_t address, uint64_t size, uint64_t at) {
    if (address % 8 == 0 && at + 8 <= size) return *reinterpret_cast<uint64_t*>(address + at);
    uint64_t word = 0;
    for (uint64_t i = 0; i < 8 && at + i < size; ++i) {
      word |= uint64_t{*reinterpret_cast<uint8_t*>(address + at + i)} << 8 * i;
    }
    return word;
  }

  GG_KERNEL_CODE static void Store(uint64_t word, uint64_t address, uint64_t size, uint64_t at) {
    if (address % 8 == 0 && at + 8 <= size) {
      *reinterpret_cast<uint64_t*>(address + at) = word;
      return;
    }
    for (uint64_t i = 0; i < 8 && at + i < size; ++i) {
      *reinterpret_cast<uint8_t*>(address + at + i) = static_cast<uint8_t>(word >> 8 * i);
    }
  }

  // Of the block's threads, whose number is a power of two.
  template <typename Thread>
  GG_KERNEL_CODE static void Total(uint64_t own, uint64_t& total, Thread& thread) {
    uint64_t* lanes = thread.template Lanes<uint64_t>();
    lanes[thread.rank()] = own;
    for (uint32_t half = thread.size() / 2; half > 0; half /= 2) {
      thread.Sync();
      if (thread.rank() < half) lanes[thread.rank()] += lanes[thread.rank() + half];
    }
    if (thread.rank() == 0) total = lanes[0];
    thread.Sync();
  }

  template <typename Thread>
  GG_KERNEL_CODE static uint64_t SumOf(const SurveyJob& job, Thread& thread) {
    const auto* words = reinterpret_cast<const uint64_t*>(job.address);
    const uint32_t whole = job.address % 8 == 0 ? job.size / 8 : 0;
    const uint32_t stride = thread.size();
    uint64_t sum = 0;
    uint32_t i = thread.rank();
    // Four loads in flight keep the memory busy.
    for (; i + 3 * stride < whole; i += 4 * stride) {
      const uint64_t four[] = {words[i], words[i + stride], words[i + 2 * stride],
                               words[i + 3 * stride]};
      for (uint32_t k = 0; k < 4; ++k)
        sum += ChecksumTerm(four[k], job.offset / 8 + i + k * stride);
    }
    for (uint64_t at = uint64_t{i} * 8; at < job.size; at += uint64_t{stride} * 8) {
      sum += ChecksumTerm(Load(job.address, job.size, at), (job.offset + at) / 8);
    }
    return sum;
  }

  template <typename Thread>
  GG_KERNEL_CODE static void Count(const SurveyJob& job, capsule::Tally& tally, Thread& thread) {
    uint32_t counts[capsule::kFormats][capsule::kSorts] = {};
    for (uint64_t at = thread.rank() * 8; at < job.size; at += thread.size() * 8) {
      const uint64_t word = Load(job.address, job.size, at);
      const uint64_t changed =
          job.action == SurveyAction::kTally ? ~uint64_t{0} : word ^ Load(job.shadow, job.size, at);
      if (changed == 0) continue;
      const int bits_left = job.size - at < 8 ? static_cast<int>(job.size - at) * 8 : 64;
      for (int format = 0; format < capsule::kFormats; ++format) {
        const uint64_t mask = capsule::MaskOf(format);
        const int bits = capsule::BitsOf(format);
        for (int shift = 0; shift + bits <= bits_left; shift += bits) {
          if ((changed >> shift & mask) == 0) continue;
          ++counts[format][capsule::SortOf(word >> shift & mask, format)];
        }
      }
    }
    for (int format = 0; format < capsule::kFormats; ++format) {
      for (int sort = 0; sort < capsule::kSorts; ++sort) {
        Total(counts[format][sort], tally.counts[format][sort], thread);
      }
    }
  }

  GG_KERNEL_CODE static uint64_t ReplaceNans(uint64_t word, int format, uint64_t with) {
    const uint64_t mask = capsule::MaskOf(format);
    for (int shift = 0; shift < 64; shift += capsule::BitsOf(format)) {
      const capsule::Sort sort = capsule::SortOf(word >> shift & mask, format);
      if (sort == capsule::kNan || sort == capsule::kQuietNan) {
        word ^= (word ^ with) & mask << shift;
      }
    }
    return word;
  }

  template <typename Thread>
  GG_KERNEL_CODE static void Change(const SurveyJob& job, Thread& thread) {
    for (uint64_t at = thread.rank() * 8; at < job.size; at += thread.size() * 8) {
      uint64_t word = job.action == SurveyAction::kZero ? 0 : Load(job.address, job.size, at);
      if (job.action >= SurveyAction::kMarkNans) {
        const bool marks = job.action == SurveyAction::kMarkNans;
        word = ReplaceNans(word, job.format, marks ? +capsule::kMarkedNan : +capsule::kHarmless);
      }
      Store(word, job.action == SurveyAction::kCopyToShadow ? job.shadow : job.address, job.size,
            at);
    }
  }
};

}  // namespace gpugraph::builtin
