#include "core/device/name_accesses.h"

#include <map>

#include "absl/strings/str_cat.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

// The driver pads each allocation to this, so nothing else that a kernel may touch lies so near.
constexpr uint64_t kPadding = 512;
constexpr uint64_t kRoundedBytes = 32;
// What a 32-bit index reaches. A greater distance would tell nothing, except the buffer's address.
constexpr uint64_t kFarthest = uint64_t{16} << 32;

using Places = absl::Span<const BufferPlace>;

// The first that ends after `address`.
const BufferPlace* PlaceFrom(Places places, uint64_t address) {
  return std::ranges::upper_bound(places, address, {}, &BufferPlace::end);
}

v1::AccessMode ModeOf(Touch how) {
  return how == Touch::kRead ? v1::ACCESS_MODE_READ : v1::ACCESS_MODE_WRITE;
}

v1::Overrun& AddOverrun(const BufferPlace& left, const TouchedRun& run, v1::MeasuredNode& node) {
  v1::Overrun& overrun = *node.add_overruns();
  overrun.set_buffer(*left.name);
  overrun.set_mode(ModeOf(run.how));
  overrun.set_offset(static_cast<int64_t>(run.begin - left.begin));
  overrun.set_size_bytes(run.end - run.begin);
  return overrun;
}

void SetLine(const v1::SourceLocation& location, v1::Overrun& overrun) {
  if (location.line() != 0) *overrun.mutable_location() = location;
}

// Of the instructions whose own first or last byte is in it, the one that went furthest.
void FindLine(const MeasuredKernel& seen, Places places, Locator locate, v1::Overrun& overrun) {
  const auto name = [](const BufferPlace& place) { return *place.name; };
  const uint64_t begin =
      std::ranges::find(places, overrun.buffer(), name)->begin + overrun.offset();
  const uint64_t end = begin + overrun.size_bytes();
  std::map<uint64_t, uint32_t> by_shortfall;
  for (const auto& [instruction, hull] : seen.spans) {
    const uint64_t shortfall = overrun.offset() < 0 ? hull.begin - begin : end - hull.end;
    if (ModeOf(hull.how) != overrun.mode() || shortfall >= overrun.size_bytes()) continue;
    by_shortfall[shortfall] = instruction;
  }
  if (!by_shortfall.empty()) SetLine(locate(by_shortfall.begin()->second), overrun);
}

// Takes a kernel's runs in order, and sorts their bytes into buffers, overruns and the rest.
class RunSorter {
 public:
  RunSorter(Places places, bool rounded, v1::MeasuredNode& measured)
      : places_(places), rounded_(rounded), measured_(measured) {}

  void Take(const TouchedRun& run) {
    if (run.how != last_.how) open_ = nullptr;
    for (TouchedRun piece{0, run.begin, run.how}; piece.end < run.end; last_ = piece) {
      piece.begin = piece.end;
      const BufferPlace* place = PlaceFrom(places_, piece.begin);
      const bool inside = place != places_.end() && place->begin <= piece.begin;
      piece.end =
          place == places_.end() ? run.end : std::min(run.end, inside ? place->end : place->begin);
      if (inside) {
        TakeInside(piece, place);
      } else {
        TakeOutside(piece, place);
      }
    }
  }

  const std::map<const BufferPlace*, std::vector<TouchedRun>>& inside() const { return inside_; }
  uint64_t stray_bytes() const { return stray_bytes_; }

 private:
  const BufferPlace* GivenBefore(const BufferPlace* place) const {
    return place != places_.begin() && (place - 1)->given ? place - 1 : nullptr;
  }

  bool Extend(const TouchedRun& piece) {
    if (open_ == nullptr || piece.begin - last_.end >= kPadding) return false;
    open_->set_size_bytes(open_->size_bytes() + piece.end - last_.end);
    return true;
  }

  void NoteNeighbour(const TouchedRun& piece, const BufferPlace& place) {
    auto& all = *open_->mutable_neighbours();
    if (all.empty() || all.rbegin()->name() != *place.name) {
      v1::Access& first = *all.Add();
      first.set_resource(v1::RESOURCE_BUFFER);
      first.set_name(*place.name);
      first.set_mode(open_->mode());
      first.set_offset(piece.begin - place.begin);
      first.set_guessed(place.given);
    }
    all.rbegin()->set_width_bytes(piece.end - place.begin - all.rbegin()->offset());
  }

  void TakeInside(const TouchedRun& piece, const BufferPlace* place) {
    const bool unbroken = piece.how == last_.how && piece.begin == last_.end;
    const BufferPlace* before = GivenBefore(place);
    if (place->given) {
      // Where the overrun ends and the rightful use begins cannot be told.
      if (open_ != nullptr && open_->offset() >= 0 && unbroken) NoteNeighbour(piece, *place);
    } else if (Extend(piece)) {
      return NoteNeighbour(piece, *place);
    } else if (unbroken && before != nullptr && before->end == piece.begin) {
      open_ = &AddOverrun(*before, piece, measured_);
      return NoteNeighbour(piece, *place);
    }
    open_ = nullptr;
    inside_[place].push_back(piece);
  }

  void TakeOutside(const TouchedRun& piece, const BufferPlace* next) {
    const BufferPlace* before = GivenBefore(next);
    const uint64_t past = before == nullptr ? kPadding : piece.begin - before->end;
    const uint64_t short_of =
        next != places_.end() && next->given ? next->begin - piece.end : kPadding;
    if (rounded_ && before != nullptr && piece.end - before->end < kRoundedBytes) return;
    if (Extend(piece)) return;
    if (std::min(past, short_of) < kPadding) {
      open_ = &AddOverrun(past <= short_of ? *before : *next, piece, measured_);
    } else {
      open_ = nullptr;
      stray_bytes_ += piece.end - piece.begin;
    }
  }

  const Places places_;
  const bool rounded_;
  v1::MeasuredNode& measured_;
  std::map<const BufferPlace*, std::vector<TouchedRun>> inside_;
  uint64_t stray_bytes_ = 0;
  TouchedRun last_;
  // The overrun that `last_` belongs to.
  v1::Overrun* open_ = nullptr;
};

}  // namespace

void NameAccesses(const MeasuredKernel& seen, Places places, Locator locate,
                  v1::MeasuredNode& measured) {
  RunSorter sorter(places, seen.rounded, measured);
  for (const TouchedRun& run : seen.runs) sorter.Take(run);
  for (v1::Overrun& overrun : *measured.mutable_overruns()) FindLine(seen, places, locate, overrun);
  bool whole = !seen.overflowed;
  for (const auto& [place, runs] : sorter.inside()) {
    whole &= AddMeasuredAccesses(runs, *place->name, place->begin, *measured.mutable_accesses());
  }
  for (v1::Access& access : *measured.mutable_accesses()) {
    // Two kernels that can signal each other may have ordered any of their accesses so.
    if (seen.traits.signals) access.set_atomic(true);
    access.set_guessed(seen.rounded);
  }
  if (seen.traits.loads_tensors || seen.traits.stores_tensors) {
    measured.set_gap("It copies by tensor maps, which no measurement sees.");
  } else if (!whole) {
    measured.set_gap("It touched too much to note.");
  } else if (sorter.stray_bytes() > 0) {
    measured.set_gap(absl::StrCat("It touched ", Count(sorter.stray_bytes(), "byte"),
                                  " that are near no buffer of its own: a module's variables, or ",
                                  "by an index that is far out."));
  } else if (seen.runs.empty()) {
    measured.set_gap("It was not seen to touch memory.");
  }
}

void NameBadAccess(const RunningKernel& seen, Places places, Locator locate,
                   v1::MeasuredNode& measured) {
  const auto bad = std::ranges::find_if(seen.accesses, [&](const SeenAccess& access) {
    const BufferPlace* place = PlaceFrom(places, access.address);
    return place == places.end() || access.address < place->begin;
  });
  if (bad == seen.accesses.end()) return;
  const auto distance = [&](const BufferPlace& place) {
    if (!place.given) return kFarthest;
    return bad->address < place.begin ? place.begin - bad->address : bad->address - place.end;
  };
  const BufferPlace* nearest = std::ranges::min_element(places, {}, distance);
  if (nearest == places.end() || distance(*nearest) >= kFarthest) return;
  SetLine(locate(bad->instruction),
          AddOverrun(*nearest, {bad->address, bad->address + bad->size, bad->how}, measured));
}

}  // namespace gpugraph
