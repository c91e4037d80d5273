#include "core/capsule/pieces.h"

#include <zstd.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>
#include <utility>

#include "core/base/error.h"

namespace gpugraph::capsule {
namespace {

using Length = uint32_t;

void MoveUpTo(size_t size, absl::string_view& from, std::string& to) {
  const absl::string_view part = from.substr(0, size - to.size());
  to.append(part.data(), part.size());
  from.remove_prefix(part.size());
}

}  // namespace

std::string PackPiece(absl::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> packer(ZSTD_createCCtx(),
                                                                    ZSTD_freeCCtx);
  // Higher levels gain nothing on weights.
  ZSTD_CCtx_setParameter(packer.get(), ZSTD_c_compressionLevel, 1);
  ZSTD_CCtx_setParameter(packer.get(), ZSTD_c_checksumFlag, 1);
  std::string piece(sizeof(Length) + ZSTD_compressBound(bytes.size()), '\0');
  const Length length = ZSTD_compress2(packer.get(), piece.data() + sizeof(Length),
                                       piece.size() - sizeof(Length), bytes.data(), bytes.size());
  std::memcpy(piece.data(), &length, sizeof(length));
  piece.resize(sizeof(length) + length);
  return piece;
}

absl::Status UnpackPiece(absl::string_view frame, absl::Span<char> bytes) {
  const size_t size = ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size());
  if (size == bytes.size()) return absl::OkStatus();
  return Invalid("The capsule is damaged: a piece of it does not unpack.");
}

size_t PieceThreads() { return std::clamp(std::thread::hardware_concurrency(), 2U, 12U); }

absl::Status PieceSplitter::Add(absl::string_view data,
                                absl::FunctionRef<absl::Status(std::string frame)> take) {
  while (!data.empty()) {
    Length length = 0;
    MoveUpTo(sizeof(length), data, length_);
    if (length_.size() < sizeof(length)) break;
    std::memcpy(&length, length_.data(), sizeof(length));
    if (length > ZSTD_compressBound(kPieceBytes)) {
      return Invalid("The capsule is damaged: a piece of it has an impossible length.");
    }
    frame_.reserve(length);
    MoveUpTo(length, data, frame_);
    if (frame_.size() < length) break;
    length_.clear();
    GG_RETURN_IF_ERROR(take(std::exchange(frame_, {})));
  }
  return absl::OkStatus();
}

}  // namespace gpugraph::capsule
