// Accesses name what they touch, and can be compared in a bounded time.
#include <algorithm>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/saved_snapshot/invariants.h"
#include "core/model/footprint.h"

namespace gpugraph::invariants {
namespace {

// A few seconds' worth.
constexpr uint64_t kMaxRowSteps = uint64_t{1} << 30;

// Two accesses on one grid are compared a slice at a time at worst, and others a row at a time. A
// pair costs at most the steps of its later access, so this sums an upper bound.
class RowSteps {
 public:
  uint64_t Add(const v1::Access& access) {
    const uint64_t slices = std::max<uint64_t>(access.slices(), 1);
    const uint64_t rows = SaturatingMultiply(std::max<uint64_t>(access.rows(), 1), slices);
    const bool on_grid = access.row_pitch() == 0 || access.slice_pitch() % access.row_pitch() == 0;
    const uint64_t alike = on_grid ? grids_[{access.row_pitch(), access.slice_pitch()}]++ : 0;
    return SaturatingAdd(SaturatingMultiply(count_++ - alike, rows),
                         SaturatingMultiply(alike, slices - 1));
  }

 private:
  absl::flat_hash_map<std::pair<uint64_t, uint64_t>, uint64_t> grids_;
  uint64_t count_ = 0;
};

class AccessChecker {
 public:
  absl::Status Check(const v1::Access& access) {
    if (access.resource() == v1::RESOURCE_UNSPECIFIED) {
      return InvalidField("resource", "An access is to a buffer, a condition or an event.");
    }
    if (access.mode() == v1::ACCESS_MODE_UNSPECIFIED) {
      return InvalidField("mode", "An access needs a mode.");
    }
    if (Footprint(access).dense()) return absl::OkStatus();
    steps_ = SaturatingAdd(steps_, pitched_[access.name()].Add(access));
    if (steps_ <= kMaxRowSteps) return absl::OkStatus();
    return InvalidField("rows", "The pitched accesses to ", Quote(access.name()),
                        " have too many rows to compare with one another.");
  }

 private:
  absl::flat_hash_map<absl::string_view, RowSteps> pitched_;
  uint64_t steps_ = 0;
};

}  // namespace

absl::Status CheckAccesses(const v1::Snapshot& snapshot) {
  AccessChecker checker;
  for (int node = 0; node < snapshot.nodes_size(); ++node) {
    const auto& accesses = snapshot.nodes(node).accesses();
    for (int i = 0; i < accesses.size(); ++i) {
      GG_RETURN_IF_ERROR_IN(InField("accesses", i, checker.Check(accesses[i])), "nodes", node);
    }
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::invariants
