#include "core/analysis/ordering/use_index.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace gpugraph {

struct UseIndex::Search {
  uint32_t use;
  Box box;
  Moment moment;
  Moments& moments;
  absl::FunctionRef<bool(uint32_t)> visit;
  bool stopped = false;
};

bool UseIndex::Box::Touches(const Box& other) const {
  return bytes.begin < other.bytes.end && other.bytes.begin < bytes.end &&
         columns.begin < other.columns.end && other.columns.begin < columns.end;
}

void UseIndex::Box::Include(const Box& other) {
  bytes = {std::min(bytes.begin, other.bytes.begin), std::max(bytes.end, other.bytes.end)};
  columns = {std::min(columns.begin, other.columns.begin),
             std::max(columns.end, other.columns.end)};
}

UseIndex::UseIndex(absl::Span<const Use> uses)
    : uses_(uses), sorted_(uses.size()), leaf_of_(uses.size()) {
  footprints_.reserve(uses.size());
  for (const Use& use : uses) {
    if (!footprints_.emplace_back(*use.access).dense()) pitch_ = use.access->row_pitch();
  }
  std::iota(sorted_.begin(), sorted_.end(), 0);
  const auto before = [&](uint32_t a, uint32_t b) {
    return std::tuple(footprints_[a].begin(), footprints_[a].end(), a) <
           std::tuple(footprints_[b].begin(), footprints_[b].end(), b);
  };
  if (!std::ranges::is_sorted(sorted_, before)) std::ranges::sort(sorted_, before);
  for (uint32_t place = 0; place < uses.size(); ++place) {
    leaf_of_[sorted_[place]] = uses.size() + place;
  }
}

UseIndex::Box UseIndex::BoxOf(uint32_t use) const {
  const Footprint& bytes = footprints_[use];
  if (bytes.begin() == bytes.end()) return {};
  Box box{.bytes = {bytes.begin(), bytes.end()}, .columns = {0, UINT64_MAX}};
  if (pitch_ == 0) return box;
  const v1::Access& access = *uses_[use].access;
  // Rows that touch or overlap merge into runs wider than `width_bytes`.
  const bool rows_apart = access.rows() <= 1 || access.row_pitch() > access.width_bytes();
  const bool on_grid = access.row_pitch() % pitch_ == 0 && access.slice_pitch() % pitch_ == 0;
  if (!bytes.dense() && !(rows_apart && on_grid)) return box;
  const uint64_t column = bytes.begin() % pitch_;
  const uint64_t width = bytes.dense() ? bytes.size_bytes() : access.width_bytes();
  if (width <= pitch_ - column) box.columns = {column, column + width};
  return box;
}

void UseIndex::Add(uint32_t use, uint64_t value) {
  const Box box = BoxOf(use);
  if (box.empty()) return;
  Tree& tree = Writes(*uses_[use].access) ? writes_ : reads_;
  tree.resize(2 * uses_.size());
  for (size_t cell = leaf_of_[use]; cell > 0; cell /= 2) {
    tree[cell].box.Include(box);
    tree[cell].highest = std::max(tree[cell].highest, value);
    tree[cell].precedes = IsLeaf(cell) ? value : Structure::kNone;
  }
}

uint64_t UseIndex::HighestConflicting(uint32_t use) const {
  uint64_t highest = 0;
  const Box box = BoxOf(use);
  if (!writes_.empty()) Raise(writes_, 1, use, box, highest);
  if (!reads_.empty() && Writes(*uses_[use].access)) Raise(reads_, 1, use, box, highest);
  return highest;
}

void UseIndex::Raise(const Tree& tree, size_t cell, uint32_t use, const Box& box,
                     uint64_t& highest) const {
  if (tree[cell].highest <= highest || !tree[cell].box.Touches(box)) return;
  if (IsLeaf(cell)) {
    if (footprints_[UseAt(cell)].Overlaps(footprints_[use])) highest = tree[cell].highest;
    return;
  }
  const size_t first = 2 * cell + (tree[2 * cell].highest < tree[2 * cell + 1].highest ? 1 : 0);
  Raise(tree, first, use, box, highest);
  Raise(tree, first ^ 1, use, box, highest);
}

bool UseIndex::ForEachUnordered(uint32_t use, Moment moment, Moments& moments,
                                absl::FunctionRef<bool(uint32_t)> visit) {
  Search search{use, BoxOf(use), moment, moments, visit};
  if (!writes_.empty()) AllPrecede(writes_, 1, search);
  if (!reads_.empty() && Writes(*uses_[use].access)) AllPrecede(reads_, 1, search);
  return !search.stopped;
}

bool UseIndex::AllPrecede(Tree& tree, size_t cell, Search& search) {
  ++steps_;
  Cell& here = tree[cell];
  if (here.box.empty()) return true;
  if (search.stopped || !here.box.Touches(search.box)) return false;
  const bool remembers = here.precedes != Structure::kNone;
  if (remembers && search.moments.NoLater(here.precedes, search.moment)) return true;
  if (IsLeaf(cell)) {
    if (footprints_[UseAt(cell)].Overlaps(footprints_[search.use])) {
      search.stopped = !search.visit(UseAt(cell));
    }
    return false;
  }

  const bool left_precedes = AllPrecede(tree, 2 * cell, search);
  const bool right_precedes = AllPrecede(tree, 2 * cell + 1, search);
  if (!left_precedes || !right_precedes) return false;
  here.precedes = search.moment;
  if (remembers) {
    // The last moment was too late to serve this search, as happens after a fork: find an earlier.
    const Cell& left = tree[2 * cell];
    const Cell& right = tree[2 * cell + 1];
    here.precedes = search.moments.Join((left.box.empty() ? right : left).precedes,
                                        (right.box.empty() ? left : right).precedes, search.moment);
  }
  return true;
}

}  // namespace gpugraph
