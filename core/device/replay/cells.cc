#include "core/device/replay/cells.h"

#include <algorithm>
#include <numeric>

#include "core/base/data_type.h"
#include "core/base/error.h"
#include "core/capsule/plan.h"
#include "core/model/signature.h"

namespace gpugraph::capsule {
namespace {

constexpr uint64_t kWordBytes = sizeof(uint64_t);

// Pointers to bytes say nothing of what is there.
v1::DataType Telling(v1::DataType type) { return SizeOf(type) > 1 ? type : v1::DataType(); }

Reach ReachAt(const std::string& buffer, uint64_t offset, uint64_t size, const TypeHint& hint) {
  Reach reach{.hint = hint};
  reach.operand.set_buffer(buffer);
  reach.operand.set_offset(offset);
  reach.operand.set_size_bytes(size);
  return reach;
}

// Those whose size is not known have 0.
std::vector<Reach> PointedTo(const v1::SnapshotNode& node) {
  std::vector<Reach> reaches;
  for (const v1::Access& access : DeclaredAccesses(node)) {
    reaches.push_back(ReachAt(access.name(), access.offset(),
                              Footprint(access).end() - access.offset(), {.not_numeric = true}));
  }
  const v1::KernelParameters& kernel = node.kernel();
  const TypeHint hint = HintOfKernel(kernel);
  const v1::KernelSignature signature = SignatureOfSymbol(SymbolOf(kernel));
  for (int i = 0; i < kernel.args_size(); ++i) {
    for (const v1::InnerPointer& pointer : PointersIn(kernel.args(i))) {
      const v1::MemoryRef& memory = pointer.memory();
      Reach& reach = reaches.emplace_back(
          ReachAt(memory.buffer(), memory.offset(), kernel.args(i).range_bytes(), hint));
      reach.operand.set_argument(i + 1);
      if (signature.parameters_size() == kernel.args_size() &&
          signature.parameters(i).kind() >= v1::PARAMETER_KIND_POINTER) {
        reach.hint.declared = Telling(signature.parameters(i).type());
      }
    }
  }
  return reaches;
}

}  // namespace

CellList CellRun(uint32_t first, uint32_t end) {
  CellList cells(end - first);
  std::iota(cells.begin(), cells.end(), first);
  return cells;
}

absl::StatusOr<Cells> Cells::AtStart(LoadedCapsule& capsule) {
  GG_RETURN_IF_ERROR(capsule.Reset());
  Cells made(capsule);
  for (int i = 0; const v1::CapsuleRegion& region : capsule.index().regions()) {
    made.AddArea(region.name(), capsule.memory().region(i++)->handle(), region.size_bytes());
  }
  const size_t regions = made.areas_.size();
  for (const v1::SnapshotBuffer& buffer : capsule.plan()->buffers()) {
    if (buffer.memory() != v1::MEMORY_KIND_GRAPH) continue;
    GG_ASSIGN_OR_RETURN(const auto* stand_in, capsule.inventory().FindBuffer(buffer.name()));
    made.AddArea(buffer.name(), stand_in->memory->handle(), buffer.size_bytes());
  }
  for (int node = 0; node < capsule.plan()->nodes_size(); ++node) {
    made.reaches_.push_back(made.FindReaches(node));
  }
  made.Cut();
  const uint32_t first_stand_in =
      regions == made.areas_.size() ? made.size() : made.CellAt(made.areas_[regions].name, 0);
  GG_RETURN_IF_ERROR(made.Run(SurveyAction::kZero, CellRun(first_stand_in, made.size())));
  made.checksum_jobs_ = made.Jobs(SurveyAction::kChecksum, CellRun(0, made.size()));
  GG_ASSIGN_OR_RETURN(made.checksums_, capsule.surveyor().Checksums(made.checksum_jobs_));
  return made;
}

void Cells::AddArea(const std::string& name, native::Handle base, uint64_t size) {
  area_of_name_[name] = areas_.size();
  areas_.push_back({name, base, size, shadow_bytes_, {size}});
  shadow_bytes_ += (size + kWordBytes - 1) / kWordBytes * kWordBytes;
}

std::vector<Reach> Cells::FindReaches(uint32_t node) {
  const v1::Capsule& index = capsule_->index();
  const v1::SnapshotNode& planned = capsule_->plan()->nodes(node);
  std::vector<Reach> reaches;
  for (Reach& reach : PointedTo(planned)) {
    v1::Operand& operand = reach.operand;
    Area& area = areas_[area_of_name_.at(operand.buffer())];
    const auto same = [&](const Reach& other) {
      return other.operand.buffer() == operand.buffer() &&
             other.operand.offset() == operand.offset();
    };
    if (operand.offset() >= area.size || std::ranges::any_of(reaches, same)) continue;
    if (!planned.has_kernel() || planned.kernel().built_in()) {
      reach.hint.declared =
          Telling((*capsule_->inventory().FindBuffer(area.name))->description.type());
    } else {
      operand.clear_size_bytes();
    }
    for (const uint32_t id : index.nodes(node).blocks()) {
      const v1::CapsuleBlock& block = index.blocks(id);
      if (block.buffer() != area.name || operand.offset() - block.offset() >= block.size_bytes()) {
        continue;
      }
      reach.block = id;
      const uint64_t end = block.offset() + block.size_bytes();
      area.edges.insert(area.edges.end(), {block.offset(), end});
      if (operand.size_bytes() == 0) operand.set_size_bytes(end - operand.offset());
    }
    area.edges.insert(area.edges.end(),
                      {operand.offset(), operand.offset() + operand.size_bytes()});
    reaches.push_back(std::move(reach));
  }
  return reaches;
}

void Cells::Cut() {
  for (uint32_t index = 0; Area & area : areas_) {
    std::ranges::sort(area.edges);
    uint64_t at = 0;
    for (const uint64_t edge : area.edges) {
      const uint64_t end = edge == area.size ? edge : edge / kWordBytes * kWordBytes;
      for (; at < end; at += cells_.back().size) {
        cells_.push_back({index, at, std::min(end - at, kPieceBytes)});
      }
    }
    ++index;
  }
  for (std::vector<Reach>& reaches : reaches_) {
    for (Reach& reach : reaches) {
      v1::Operand& operand = reach.operand;
      if (operand.size_bytes() == 0) {
        const std::vector<uint64_t>& edges = areas_[area_of_name_.at(operand.buffer())].edges;
        operand.set_size_bytes(*std::ranges::upper_bound(edges, operand.offset()) -
                               operand.offset());
      }
      reach.first_cell = CellAt(operand.buffer(), operand.offset());
      reach.end_cell = CellAt(operand.buffer(), operand.offset() + operand.size_bytes() - 1) + 1;
    }
  }
}

uint32_t Cells::CellAt(const std::string& area, uint64_t offset) const {
  const auto end_of = [](const Cell& cell) {
    return std::pair(cell.area, cell.offset + cell.size);
  };
  return std::ranges::upper_bound(cells_, std::pair(area_of_name_.at(area), offset), {}, end_of) -
         cells_.begin();
}

CellList Cells::CellsOf(const Reach& reach) const {
  return CellRun(reach.first_cell, reach.end_cell);
}

CellList Cells::CellsOf(const v1::CapsuleBlock& block) const {
  return CellRun(CellAt(block.buffer(), block.offset()),
                 CellAt(block.buffer(), block.offset() + block.size_bytes() - 1) + 1);
}

std::vector<std::pair<Reach, CellList>> Cells::Attribute(uint32_t node,
                                                         const CellList& changed) const {
  std::vector<std::pair<Reach, CellList>> all;
  for (const Reach& reach : reaches_[node]) all.emplace_back(reach, CellList());
  const size_t own = all.size();
  for (const uint32_t index : changed) {
    // Where one tensor has several views, the one that begins nearest.
    std::pair<Reach, CellList>* owner = nullptr;
    for (auto& one : std::span(all).first(own)) {
      const Reach& reach = one.first;
      if (index < reach.first_cell || index >= reach.end_cell) continue;
      if (owner == nullptr || owner->first.first_cell <= reach.first_cell) owner = &one;
    }
    if (owner == nullptr) {
      const Cell& cell = cells_[index];
      if (all.size() == own || all.back().first.end_cell != index || cell.offset == 0) {
        TypeHint hint = own == 0 ? TypeHint() : all[0].first.hint;
        hint.declared = {};
        all.emplace_back(ReachAt(areas_[cell.area].name, cell.offset, 0, hint), CellList())
            .first.first_cell = index;
      }
      owner = &all.back();
      owner->first.end_cell = index + 1;
      owner->first.operand.set_size_bytes(owner->first.operand.size_bytes() + cell.size);
    }
    owner->first.operand.set_changed(true);
    owner->second.push_back(index);
  }
  return all;
}

absl::StatusOr<CellList> Cells::TakeChanged() {
  GG_ASSIGN_OR_RETURN(std::vector<uint64_t> now, capsule_->surveyor().Checksums(checksum_jobs_));
  CellList changed;
  for (uint32_t index = 0; index < now.size(); ++index) {
    if (now[index] != checksums_[index]) changed.push_back(index);
  }
  checksums_ = std::move(now);
  return changed;
}

uint64_t Cells::Checksum() const {
  return gpugraph::Checksum(reinterpret_cast<const char*>(checksums_.data()),
                            checksums_.size() * kWordBytes);
}

std::vector<SurveyJob> Cells::Jobs(SurveyAction action, const CellList& cells,
                                   Format format) const {
  std::vector<SurveyJob> jobs;
  for (const uint32_t index : cells) {
    const auto [area, offset, size] = cells_[index];
    jobs.push_back({action, format, areas_[area].base + offset, size, offset,
                    shadow_ + areas_[area].shadow_offset + offset});
  }
  return jobs;
}

absl::Status Cells::Run(SurveyAction action, const CellList& cells, Format format) {
  return capsule_->surveyor().Run(Jobs(action, cells, format));
}

absl::StatusOr<std::vector<Tally>> Cells::Tallies(SurveyAction action, const CellList& cells) {
  return capsule_->surveyor().Tallies(Jobs(action, cells));
}

absl::StatusOr<Tally> Cells::TallyOf(const CellList& cells, bool in_shadow) {
  std::vector<SurveyJob> jobs = Jobs(SurveyAction::kTally, cells);
  for (SurveyJob& job : jobs) job.address = in_shadow ? job.shadow : job.address;
  GG_ASSIGN_OR_RETURN(const std::vector<Tally> tallies, capsule_->surveyor().Tallies(jobs));
  Tally sum{};
  for (const Tally& tally : tallies) sum.Add(tally);
  return sum;
}

absl::Status Cells::Refresh(const CellList& cells) {
  GG_RETURN_IF_ERROR(Run(SurveyAction::kCopyToShadow, cells));
  GG_ASSIGN_OR_RETURN(const std::vector<uint64_t> now,
                      capsule_->surveyor().Checksums(Jobs(SurveyAction::kChecksum, cells)));
  for (size_t i = 0; i < cells.size(); ++i) checksums_[cells[i]] = now[i];
  return absl::OkStatus();
}

}  // namespace gpugraph::capsule
