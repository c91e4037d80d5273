// A capsule's code and memory in its file: pieces of up to 1 MiB, each a length and a Zstandard
// frame.
#pragma once

#include <cstdint>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace gpugraph::capsule {

inline constexpr uint64_t kPieceBytes = 1 << 20;

// With its length.
std::string PackPiece(absl::string_view bytes);
// It must fill `bytes` exactly.
absl::Status UnpackPiece(absl::string_view frame, absl::Span<char> bytes);

// How many threads it pays to have packing or unpacking at once.
size_t PieceThreads();

// Finds the frames in bytes that come cut anywhere.
class PieceSplitter {
 public:
  absl::Status Add(absl::string_view data, absl::FunctionRef<absl::Status(std::string frame)> take);
  bool between_pieces() const { return length_.empty(); }

 private:
  std::string length_;
  std::string frame_;
};

}  // namespace gpugraph::capsule
