#include "core/device/replay/start_memory.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/capsule/check.h"
#include "core/capsule/pieces.h"

namespace gpugraph::capsule {

// Pinned memory that cannot move becomes device memory, as only that can be given an address.
absl::Status StartMemory::AllocateFixed(bool movable_too) {
  std::vector<int> chosen;
  std::vector<ByteRange> ranges;
  for (int index = 0; index < capsule_.regions_size(); ++index) {
    const v1::CapsuleRegion& region = capsule_.regions(index);
    const bool stays = movable_too && region.memory() == v1::MEMORY_KIND_DEVICE;
    if (!region.variable().empty() || (region.movable() && !stays)) continue;
    chosen.push_back(index);
    ranges.push_back({region.address(), region.address() + region.size_bytes()});
  }
  GG_ASSIGN_OR_RETURN(SharedMemories memories, device_.AllocateAt(ranges));
  for (size_t i = 0; i < chosen.size(); ++i) regions_[chosen[i]] = std::move(memories[i]);
  return absl::OkStatus();
}

absl::Status StartMemory::Allocate() {
  regions_.resize(capsule_.regions_size());
  absl::Status status = AllocateFixed(/*movable_too=*/true);
  moved_ = absl::IsAlreadyExists(status);
  if (moved_) status = AllocateFixed(/*movable_too=*/false);
  for (int index = 0; status.ok() && index < capsule_.regions_size(); ++index) {
    const v1::CapsuleRegion& region = capsule_.regions(index);
    if (regions_[index] != nullptr || !region.variable().empty()) continue;
    v1::SnapshotBuffer buffer;
    buffer.set_memory(region.memory());
    buffer.set_size_bytes(region.size_bytes());
    absl::StatusOr<std::unique_ptr<DeviceMemory>> memory = device_.Allocate(buffer);
    status = memory.status();
    if (memory.ok()) regions_[index] = *std::move(memory);
  }
  if (absl::IsAlreadyExists(status)) {
    return With(absl::FailedPreconditionError(
                    "The capsule's memory holds pointers, so it needs the addresses that it had in "
                    "its program, and the worker has something else there. Each new context has "
                    "another layout."),
                Detail::kReason, kAddressesTaken);
  }
  if (!absl::IsResourceExhausted(status)) return status;
  return WithMessage(status, absl::StrCat("The capsule needs ", ByteSize(MemoryBytes(capsule_)),
                                          " of memory, and the device has not that much free."));
}

void StartMemory::SetVariable(int region, std::shared_ptr<DeviceMemory> memory) {
  regions_[region] = std::move(memory);
}

absl::Status StartMemory::Add(std::string frame) {
  if (complete()) return Invalid("The capsule is damaged: it has more pieces than its index says.");
  const v1::CapsuleRegion& region = capsule_.regions(next_region_);
  const uint64_t size = std::min(kPieceBytes, region.size_bytes() - next_offset_);
  const Piece& piece =
      pieces_.emplace_back(Piece{next_region_, next_offset_, size, std::move(frame)});
  next_offset_ = (next_offset_ + size) % region.size_bytes();
  if (next_offset_ == 0) ++next_region_;
  return region.variable().empty() ? Write(piece) : absl::OkStatus();
}

absl::Status StartMemory::Write(const Piece& piece) {
  GG_RETURN_IF_ERROR(AwaitWrites(PieceThreads() - 1));
  writes_.push_back(std::async(std::launch::async | std::launch::deferred, [this, &piece] {
    const auto bytes = std::make_unique_for_overwrite<char[]>(piece.size);
    GG_RETURN_IF_ERROR(UnpackPiece(piece.frame, {bytes.get(), piece.size}));
    GG_RETURN_IF_ERROR(device_.AttachThread());
    return regions_[piece.region]->Write(piece.offset, {bytes.get(), piece.size});
  }));
  return absl::OkStatus();
}

absl::Status StartMemory::AwaitWrites(size_t most) {
  absl::Status status;
  for (; writes_.size() > (status.ok() ? most : 0); writes_.pop_front()) {
    status.Update(writes_.front().get());
  }
  return status;
}

absl::Status StartMemory::Settle(Surveyor& surveyor) {
  for (const Piece& piece : pieces_) {
    if (!capsule_.regions(piece.region).variable().empty()) GG_RETURN_IF_ERROR(Write(piece));
    jobs_.push_back({.action = SurveyAction::kChecksum,
                     .address = regions_[piece.region]->handle() + piece.offset,
                     .size = piece.size,
                     .offset = piece.offset});
  }
  GG_RETURN_IF_ERROR(AwaitWrites(0));
  GG_ASSIGN_OR_RETURN(start_checksums_, surveyor.Checksums(jobs_));
  GG_ASSIGN_OR_RETURN(const std::vector<uint64_t> checksums, Checksums(surveyor));
  for (int index = 0; const v1::CapsuleRegion& region : capsule_.regions()) {
    if (checksums[index++] == region.start_checksum()) continue;
    return Invalid("The capsule is damaged, or the device does not keep what it is given: ",
                   Quote(region.name()), " does not have the checksum that was saved.");
  }
  return absl::OkStatus();
}

absl::Status StartMemory::Reset(Surveyor& surveyor) {
  GG_ASSIGN_OR_RETURN(const std::vector<uint64_t> now, surveyor.Checksums(jobs_));
  for (size_t i = 0; i < now.size(); ++i) {
    if (now[i] != start_checksums_[i]) GG_RETURN_IF_ERROR(Write(pieces_[i]));
  }
  return AwaitWrites(0);
}

absl::StatusOr<std::vector<uint64_t>> StartMemory::Checksums(Surveyor& surveyor) const {
  GG_ASSIGN_OR_RETURN(const std::vector<uint64_t> parts, surveyor.Checksums(jobs_));
  std::vector<uint64_t> sums(regions_.size());
  for (size_t i = 0; i < parts.size(); ++i) sums[pieces_[i].region] += parts[i];
  return sums;
}

}  // namespace gpugraph::capsule
