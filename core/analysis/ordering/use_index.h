// Finds the uses of one buffer that conflict with another use, without trying every pair.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/analysis/ordering/moments.h"
#include "core/analysis/ordering/uses.h"
#include "core/model/footprint.h"

namespace gpugraph {

// Two binary trees over the uses sorted by offset, one for reads and one for writes. Each cell
// bounds the bytes below it, so a query passes over what it does not touch. A cell also remembers a
// moment that all of its uses were found to precede, so a query passes over what is ordered.
//
// Uses are named by their index in `uses`, which must outlive this. None is present until added.
class UseIndex {
 public:
  explicit UseIndex(absl::Span<const Use> uses);

  void Add(uint32_t use, uint64_t value);

  // The highest value among the added uses that conflict with `use`, or 0.
  uint64_t HighestConflicting(uint32_t use) const;

  // For values that are moments: visits each added use that conflicts with `use` and may come later
  // than `moment`. Returns false as soon as `visit` does.
  bool ForEachUnordered(uint32_t use, Moment moment, Moments& moments,
                        absl::FunctionRef<bool(uint32_t)> visit);

  // The cells that ForEachUnordered has looked at so far.
  uint64_t steps() const { return steps_; }

 private:
  // A hull of bytes, and of their columns when the buffer is seen as rows of `pitch_`.
  struct Box {
    ByteRange bytes{UINT64_MAX, 0};
    ByteRange columns{UINT64_MAX, 0};

    bool empty() const { return bytes.begin >= bytes.end; }
    bool Touches(const Box& other) const;
    void Include(const Box& other);
  };
  struct Cell {
    Box box;
    uint64_t highest = 0;
    Moment precedes = Structure::kNone;
  };
  // Cell 1 is the root, cell i has the children 2i and 2i + 1, and the second half are leaves.
  using Tree = std::vector<Cell>;
  struct Search;

  Box BoxOf(uint32_t use) const;
  bool IsLeaf(size_t cell) const { return cell >= uses_.size(); }
  uint32_t UseAt(size_t leaf) const { return sorted_[leaf - uses_.size()]; }
  void Raise(const Tree& tree, size_t cell, uint32_t use, const Box& box, uint64_t& highest) const;
  // Whether every use below `cell` is known to precede the search's moment.
  bool AllPrecede(Tree& tree, size_t cell, Search& search);

  absl::Span<const Use> uses_;
  std::vector<Footprint> footprints_;
  std::vector<uint32_t> sorted_;
  std::vector<uint32_t> leaf_of_;
  uint64_t pitch_ = 0;
  Tree reads_;  // each is empty until a use is added to it
  Tree writes_;
  uint64_t steps_ = 0;
};

}  // namespace gpugraph
