#include "core/device/replay/nan_search.h"

#include <algorithm>
#include <limits>

#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/capsule/words.h"
#include "core/device/replay/nan_birth.h"
#include "core/findings/report.h"

namespace gpugraph::capsule {
namespace {

constexpr uint32_t kNoBirth = std::numeric_limits<uint32_t>::max();

// The NaNs in a cell that a step has written.
struct Taint {
  // Of the earliest that they may come of.
  uint32_t birth = kNoBirth;
  bool sure = false;
  Format format = kF32;
};

struct CellState {
  Taint taint;
  // Whether some node has pointed to it, and into which block.
  bool named = false;
  int block = Reach::kNoBlock;
  // Whether any node takes it for integers, which a mark would spoil.
  bool integers = false;
  // The NaNs that it had before any node wrote it.
  uint64_t old_nans = 0;
  Format old_format = kF32;
  int writer = -1;
  TypeHint writers_hint;
};

Tally SumOf(const std::vector<Tally>& tallies) {
  Tally sum{};
  for (const Tally& tally : tallies) sum.Add(tally);
  return sum;
}

class NanSearch {
 public:
  NanSearch(LoadedCapsule& capsule, Cells& cells, v1::Fault& fault)
      : capsule_(capsule),
        cells_(cells),
        stepper_(capsule.inventory(), *capsule.plan(), fault),
        states_(cells.size()),
        block_named_(capsule.index().blocks_size()) {
    for (int node = 0; node < capsule.plan()->nodes_size(); ++node) {
      if (!capsule.plan()->nodes(node).has_kernel()) continue;
      for (const Reach& reach : cells.ReachesOf(node)) {
        const v1::DataType declared = reach.hint.declared;
        if (declared == v1::DATA_TYPE_UNSPECIFIED ? !reach.hint.not_numeric : IsReal(declared)) {
          continue;
        }
        for (const uint32_t cell : cells.CellsOf(reach)) states_[cell].integers = true;
      }
    }
  }

  absl::Status Run(absl::Duration timeout, v1::CheckReport& report) {
    GG_RETURN_IF_ERROR(cells_.Run(SurveyAction::kCopyToShadow, CellRun(0, cells_.size())));
    uint64_t steps = 0;
    const auto ending = stepper_.Walk(timeout, [&](const Step& step) -> absl::StatusOr<bool> {
      for (const Reach& reach : cells_.ReachesOf(step.node)) GG_RETURN_IF_ERROR(Meet(reach));
      GG_RETURN_IF_ERROR(stepper_.Run(step));
      GG_RETURN_IF_ERROR(Follow(step));
      ++steps;
      return true;
    });
    const bool ended = ending.ok() && *ending == Stepper::Ending::kDone;
    if (ending.ok() && !ended) AddSkipped("first-nan", StepsText(steps), report);
    const uint32_t lasting = FirstLasting(/*in_temporaries_too=*/!ending.ok());
    const uint32_t first = std::ranges::find(births_, true, &Birth::sure) - births_.begin();
    if (lasting != kNoBirth) {
      if (ending.ok()) GG_RETURN_IF_ERROR(TryAlone(births_[lasting], timeout));
      *report.add_findings() = NanFinding(capsule_.index(), births_[lasting],
                                          ending.ok() ? Fate::kReachesResult : Fate::kThereAtFault);
    }
    if (first != lasting && first < births_.size() && ending.ok()) {
      GG_RETURN_IF_ERROR(TryAlone(births_[first], timeout));
      *report.add_findings() = NanFinding(capsule_.index(), births_[first], Fate::kVanishes);
    }
    if (lasting == kNoBirth) TellUnsure(report);
    return ending.status();
  }

 private:
  bool IsTemporary(int block) const {
    return block != Reach::kNoBlock && capsule_.index().blocks(block).temporary();
  }

  // The first time that a node points to some memory: a pool's block starts afresh there.
  absl::Status Meet(const Reach& reach) {
    const bool pooled = reach.block != Reach::kNoBlock;
    if (pooled && block_named_[reach.block]) return absl::OkStatus();
    if (pooled) block_named_[reach.block] = true;
    CellList fresh;
    for (const uint32_t cell :
         pooled ? cells_.CellsOf(capsule_.index().blocks(reach.block)) : cells_.CellsOf(reach)) {
      CellState& state = states_[cell];
      if (state.named && !pooled) continue;
      if (state.block != Reach::kNoBlock) state = {.integers = state.integers};
      state.named = true;
      state.block = reach.block;
      if (state.writer < 0) fresh.push_back(cell);
    }
    return MarkOldNans(fresh, reach);
  }

  absl::Status MarkOldNans(const CellList& cells, const Reach& reach) {
    GG_ASSIGN_OR_RETURN(const auto tallies, cells_.Tallies(SurveyAction::kTally, cells));
    TypeHint hint = reach.hint;
    hint.not_numeric = false;
    const std::optional<Nans> nans = NansIn(SumOf(tallies), hint);
    // A suspicion costs nothing, as TryAlone puts it to the test.
    hint.named[kF16] = hint.named[kBf16] = true;
    const std::optional<Nans> suspected = nans && nans->sure ? nans : NansIn(SumOf(tallies), hint);
    for (const Format format : {kF64, kF32, kBf16, kF16}) {
      const bool found = nans && nans->sure && nans->format == format;
      CellList marked;
      for (size_t i = 0; i < cells.size(); ++i) {
        CellState& state = states_[cells[i]];
        if (tallies[i].Nans(format) == 0) continue;
        if (suspected && suspected->format == format) {
          state.old_nans = tallies[i].Nans(format);
          state.old_format = format;
        }
        // What a temporary holds at first is dead, whatever it looks like.
        if (IsTemporary(reach.block) || (found && !state.integers)) marked.push_back(cells[i]);
      }
      GG_RETURN_IF_ERROR(cells_.Run(SurveyAction::kMarkNans, marked, format));
      GG_RETURN_IF_ERROR(cells_.Refresh(marked));
    }
    return absl::OkStatus();
  }

  Taint TaintOfInputs(uint32_t node) const {
    Taint all;
    for (const Reach& reach : cells_.ReachesOf(node)) {
      for (uint32_t cell = reach.first_cell; cell < reach.end_cell; ++cell) {
        const Taint& taint = states_[cell].taint;
        if (taint.birth == kNoBirth ||
            std::pair(!taint.sure, taint.birth) > std::pair(!all.sure, all.birth))
          continue;
        all = taint;
      }
    }
    return all;
  }

  absl::Status Follow(const Step& step) {
    GG_ASSIGN_OR_RETURN(const CellList changed, cells_.TakeChanged());
    const auto operands = cells_.Attribute(step.node, changed);
    std::vector<std::vector<Tally>> written;
    Taint inherited = TaintOfInputs(step.node);
    std::vector<std::optional<Nans>> nans;
    for (const auto& [reach, cells] : operands) {
      GG_ASSIGN_OR_RETURN(written.emplace_back(),
                          cells_.Tallies(SurveyAction::kTallyChanged, cells));
      nans.push_back(NansIn(SumOf(written.back()), reach.hint));
    }
    const auto surest = std::ranges::max_element(
        nans, {}, [](const std::optional<Nans>& one) { return one ? 1 + one->sure : 0; });
    if (inherited.birth == kNoBirth && surest != nans.end() && *surest) {
      inherited.birth = births_.size();
      births_.push_back({step, operands[surest - nans.begin()].first, **surest});
      GG_RETURN_IF_ERROR(DescribeInputs(operands, births_.back()));
    }
    for (size_t i = 0; i < operands.size(); ++i) {
      Taint taint;
      if (nans[i]) {
        taint = {inherited.birth, inherited.sure || nans[i]->sure, nans[i]->format};
        births_[taint.birth].sure |= taint.sure;
      }
      GG_RETURN_IF_ERROR(Note(step, operands[i].first, operands[i].second, written[i], taint));
    }
    return cells_.Run(SurveyAction::kCopyToShadow, changed);
  }

  // A cell that got no new NaN keeps its taint for as long as it has any.
  absl::Status Note(const Step& step, const Reach& reach, const CellList& cells,
                    const std::vector<Tally>& written, const Taint& taint) {
    CellList doubtful;
    for (size_t i = 0; i < cells.size(); ++i) {
      CellState& state = states_[cells[i]];
      state.writer = step.node;
      state.writers_hint = reach.hint;
      state.old_nans = 0;
      if (taint.birth != kNoBirth && written[i].Nans(taint.format) > 0) {
        state.taint = taint;
      } else if (state.taint.birth != kNoBirth) {
        doubtful.push_back(cells[i]);
      }
    }
    GG_ASSIGN_OR_RETURN(const auto tallies, cells_.Tallies(SurveyAction::kTally, doubtful));
    for (size_t i = 0; i < doubtful.size(); ++i) {
      Taint& old = states_[doubtful[i]].taint;
      if (tallies[i].Nans(old.format) == 0) old = {};
    }
    return absl::OkStatus();
  }

  // The shadow still has what the step found.
  absl::Status DescribeInputs(const std::vector<std::pair<Reach, CellList>>& operands,
                              Birth& birth) {
    for (const auto& [reach, changed] : operands) {
      const CellList cells = cells_.CellsOf(reach);
      Birth::Input old{reach};
      Birth::Input infinite{reach};
      TypeHint hint = reach.hint;
      for (const uint32_t cell : cells) {
        const CellState& state = states_[cell];
        old.count += state.old_nans;
        if (state.old_nans > 0) old.format = state.old_format;
        if (state.writer < 0 || infinite.writer >= 0) continue;
        infinite.writer = state.writer;
        for (int f = 0; f < kFormats; ++f) hint.named[f] |= state.writers_hint.named[f];
      }
      if (old.count > 0) birth.old_nans.push_back(old);
      if (infinite.writer < 0 && !changed.empty()) continue;  // it may be a mere output
      GG_ASSIGN_OR_RETURN(const Tally tally, cells_.TallyOf(cells, /*in_shadow=*/true));
      for (const Format format : {kF16, kBf16, kF32, kF64}) {
        if (TypeOf(format) == LikelyType(tally, hint))
          infinite.count = tally.counts[format][kInfinite];
      }
      // Among other data, or written over with the same bits, they may have gone unnoticed.
      if (old.count == 0 && tally.Nans(birth.nans.format) > 0) {
        old.format = birth.nans.format;
        old.count = tally.Nans(old.format);
        birth.old_nans.push_back(old);
      }
      if (infinite.count > 0) birth.infinities.push_back(infinite);
    }
    return absl::OkStatus();
  }

  uint32_t FirstLasting(bool in_temporaries_too) const {
    uint32_t first = kNoBirth;
    for (const CellState& state : states_) {
      if (!state.taint.sure || (IsTemporary(state.block) && !in_temporaries_too)) continue;
      first = std::min(first, state.taint.birth);
    }
    return first;
  }

  // Runs up to the step again, and gives it harmless numbers in place of the old NaNs.
  absl::Status TryAlone(Birth& birth, absl::Duration timeout) {
    if (birth.old_nans.empty()) return absl::OkStatus();
    GG_RETURN_IF_ERROR(capsule_.Reset());
    const auto visit = [&](const Step& step) -> absl::StatusOr<bool> {
      if (step.number < birth.step.number) {
        GG_RETURN_IF_ERROR(stepper_.Run(step));
        return true;
      }
      for (const Birth::Input& old : birth.old_nans) {
        GG_RETURN_IF_ERROR(
            cells_.Run(SurveyAction::kClearNans, cells_.CellsOf(old.reach), old.format));
      }
      const CellList output = cells_.CellsOf(birth.output);
      GG_RETURN_IF_ERROR(cells_.Run(SurveyAction::kClearNans, output, birth.nans.format));
      GG_RETURN_IF_ERROR(stepper_.Run(step));
      GG_ASSIGN_OR_RETURN(const Tally tally, cells_.TallyOf(output));
      birth.alone =
          tally.Nans(birth.nans.format) > 0 ? Birth::Alone::kDoes : Birth::Alone::kDoesNot;
      return false;
    };
    return stepper_.Walk(timeout, visit).status();
  }

  void TellUnsure(v1::CheckReport& report) const {
    for (const CellState& state : states_) {
      if (state.taint.birth == kNoBirth || IsTemporary(state.block)) continue;
      const Birth& birth = births_[state.taint.birth];
      const v1::SnapshotNode& node = capsule_.plan()->nodes(birth.step.node);
      if (node.has_kernel() && birth.output.hint.not_numeric) continue;
      return AddSkipped(
          "first-nan",
          absl::StrCat(Quote(node.name()), " wrote ", Count(birth.nans.count, "value"),
                       " with the bits of a NaN, but nothing says that they are "
                       "floating-point numbers."),
          report);
    }
  }

  LoadedCapsule& capsule_;
  Cells& cells_;
  Stepper stepper_;
  std::vector<CellState> states_;
  std::vector<bool> block_named_;
  std::vector<Birth> births_;
};

absl::StatusOr<std::unique_ptr<DeviceMemory>> AllocateShadow(Device& device, uint64_t bytes) {
  v1::SnapshotBuffer shadow;
  shadow.set_size_bytes(std::max<uint64_t>(bytes, 1));
  shadow.set_memory(v1::MEMORY_KIND_DEVICE);
  if (auto memory = device.Allocate(shadow); !absl::IsResourceExhausted(memory.status())) {
    return memory;
  }
  shadow.set_memory(v1::MEMORY_KIND_HOST);
  auto memory = device.Allocate(shadow);
  if (!absl::IsResourceExhausted(memory.status())) return memory;
  return absl::ResourceExhaustedError(
      absl::StrCat("The search for a NaN needs ", ByteSize(bytes),
                   " for a copy of the capsule's memory, on the device or the host."));
}

}  // namespace

absl::Status FindNan(LoadedCapsule& capsule, absl::Duration timeout, v1::CheckReport& report,
                     v1::Fault& fault) {
  GG_ASSIGN_OR_RETURN(Cells cells, Cells::AtStart(capsule));
  GG_ASSIGN_OR_RETURN(const auto shadow,
                      AllocateShadow(capsule.inventory().device(), cells.shadow_bytes()));
  cells.SetShadow(shadow->handle());
  return NanSearch(capsule, cells, fault).Run(timeout, report);
}

}  // namespace gpugraph::capsule
