#include "core/native/touched.h"

#include <algorithm>
#include <array>

namespace gpugraph {
namespace {

// How many of the first runs are equal rows at a steady pitch.
size_t CountRows(absl::Span<const TouchedRun> runs) {
  size_t rows = 1;
  while (rows < runs.size() && runs[rows].how == runs[0].how &&
         runs[rows].end - runs[rows].begin == runs[0].end - runs[0].begin &&
         runs[rows].begin - runs[rows - 1].begin == runs[1].begin - runs[0].begin) {
    ++rows;
  }
  return rows;
}

v1::AccessMode ModeOfTouch(Touch how) {
  if (how == Touch::kRead) return v1::ACCESS_MODE_READ;
  return how == Touch::kWrite ? v1::ACCESS_MODE_WRITE : v1::ACCESS_MODE_READ_WRITE;
}

}  // namespace

bool MeasuredKernel::Touches(uint64_t address) const {
  return std::ranges::any_of(
      std::array{Touch::kRead, Touch::kWrite, Touch::kAtomic}, [&](Touch how) {
        const auto run =
            std::ranges::upper_bound(runs, std::pair(how, address), {},
                                     [](const auto& one) { return std::pair(one.how, one.end); });
        return run != runs.end() && run->how == how && run->begin <= address;
      });
}

bool AddMeasuredAccesses(absl::Span<const TouchedRun> runs, const std::string& buffer,
                         uint64_t base, google::protobuf::RepeatedPtrField<v1::Access>& accesses) {
  for (size_t added = 0; !runs.empty() && added < kMaxMeasuredAccesses; ++added) {
    v1::Access& access = *accesses.Add();
    access.set_resource(v1::RESOURCE_BUFFER);
    access.set_name(buffer);
    access.set_mode(ModeOfTouch(runs[0].how));
    access.set_atomic(runs[0].how == Touch::kAtomic);
    access.set_offset(runs[0].begin - base);
    access.set_width_bytes(runs[0].end - runs[0].begin);
    // Two equal runs are more likely two tensors than the rows of one.
    size_t rows = CountRows(runs);
    if (rows == 2) rows = 1;
    if (rows > 1) {
      access.set_rows(rows);
      access.set_row_pitch(runs[1].begin - runs[0].begin);
    }
    runs.remove_prefix(rows);
  }
  return runs.empty();
}

}  // namespace gpugraph
