#include "core/analysis/diff/alignment.h"

#include <algorithm>

namespace gpugraph::diff {
namespace {

using Items = absl::Span<const uint64_t>;
using IndexPairs = std::vector<std::pair<uint32_t, uint32_t>>;

constexpr int kEditsPerRound = 400;

// The furthest that some number of edits gets along one diagonal, on which b's index is a's plus
// the diagonal's number: a run of equal items, by a's indexes.
struct Reach {
  int begin = -1;
  int end = -1;
  int previous_diagonal = 0;
};

// Ukkonen's algorithm. Row e has the diagonals -e to e.
class Wavefronts {
 public:
  Wavefronts(Items a, Items b) : a_(a), b_(b) {}

  // Aligns as far as kEditsPerRound edits go. Returns how many items of each that took.
  std::pair<int, int> Run(std::pair<int, int> offset, IndexPairs& pairs) {
    const int goal = b_size() - a_size();
    rows_.push_back({Slide(0, 0, 0)});
    while (At(edits(), goal).end < a_size() && edits() < kEditsPerRound) AddRow();

    int diagonal = -edits();
    const auto progress = [&](int d) {
      return At(edits(), d).end < 0 ? -1 : 2 * At(edits(), d).end + d;
    };
    for (int d = -edits(); d <= edits(); ++d) {
      if (progress(d) > progress(diagonal)) diagonal = d;
    }
    const std::pair taken(At(edits(), diagonal).end, At(edits(), diagonal).end + diagonal);

    const size_t first = pairs.size();
    for (int row = edits(); row >= 0; --row) {
      const Reach reach = At(row, diagonal);
      for (int i = reach.end; i-- > reach.begin;) {
        pairs.emplace_back(offset.first + i, offset.second + i + diagonal);
      }
      diagonal = reach.previous_diagonal;
    }
    std::reverse(pairs.begin() + first, pairs.end());
    return taken;
  }

 private:
  int a_size() const { return static_cast<int>(a_.size()); }
  int b_size() const { return static_cast<int>(b_.size()); }
  int edits() const { return static_cast<int>(rows_.size()) - 1; }

  Reach At(int row, int diagonal) const {
    return std::abs(diagonal) > row ? Reach{} : rows_[row][diagonal + row];
  }

  Reach Slide(int begin, int diagonal, int previous_diagonal) const {
    int end = begin;
    while (end < a_size() && end + diagonal < b_size() && a_[end] == b_[end + diagonal]) ++end;
    return {begin, end, previous_diagonal};
  }

  void AddRow() {
    const int last = edits();
    std::vector<Reach> row;
    row.reserve(2 * last + 3);
    for (int diagonal = -last - 1; diagonal <= last + 1; ++diagonal) {
      int begin = -1;
      int previous = 0;
      // A replacement, a removal from a, an insertion from b.
      for (const int from : {diagonal, diagonal + 1, diagonal - 1}) {
        const int end = At(last, from).end;
        const int next = end + (from < diagonal ? 0 : 1);
        if (end >= 0 && next > begin && next <= a_size() && next + diagonal <= b_size()) {
          begin = next;
          previous = from;
        }
      }
      row.push_back(begin < 0 ? Reach{} : Slide(begin, diagonal, previous));
    }
    rows_.push_back(std::move(row));
  }

  Items a_;
  Items b_;
  std::vector<std::vector<Reach>> rows_;
};

}  // namespace

IndexPairs Align(Items a, Items b) {
  // With the common end set aside, one inserted block of any length is found exactly.
  const size_t prefix = std::ranges::mismatch(a, b).in1 - a.begin();
  const size_t suffix =
      std::mismatch(a.rbegin(), a.rend() - prefix, b.rbegin(), b.rend() - prefix).first -
      a.rbegin();
  a.remove_suffix(suffix);
  b.remove_suffix(suffix);

  IndexPairs pairs;
  std::pair<int, int> done(0, 0);
  while (std::cmp_less(done.first, a.size()) && std::cmp_less(done.second, b.size())) {
    const auto [of_a, of_b] =
        Wavefronts(a.subspan(done.first), b.subspan(done.second)).Run(done, pairs);
    done = {done.first + of_a, done.second + of_b};
  }
  for (size_t i = 0; i < suffix; ++i) pairs.emplace_back(a.size() + i, b.size() + i);
  return pairs;
}

}  // namespace gpugraph::diff
