// The outside of a capsule's file, which is all that a client needs to know of it: a first line,
// the pieces, the index and a tail. docs/capsules.md has the format.
#pragma once

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "core/base/descriptor.h"
#include "gpugraph/v1/capsule.pb.h"

namespace gpugraph {

inline constexpr uint32_t kCapsuleVersion = 1;

std::string CapsuleFirstLine();
// What follows the pieces.
std::string CapsuleEnding(const v1::Capsule& capsule);
absl::Status CheckCapsuleVersion(uint32_t version);

// By its first bytes. It reads nothing but a regular file, so a pipe keeps its contents.
bool IsCapsuleFile(const std::filesystem::path& path);

class CapsuleFile {
 public:
  // Reads the index. A failure names the file, and is INVALID_ARGUMENT, or NOT_FOUND.
  static absl::StatusOr<CapsuleFile> Open(const std::filesystem::path& path);

  const v1::Capsule& index() const { return index_; }
  // Of all pieces together.
  uint64_t data_bytes() const { return data_bytes_; }
  // Up to `most` of them, from `offset` on.
  absl::Status ReadData(uint64_t offset, size_t most, std::string& data) const;

 private:
  CapsuleFile() = default;

  absl::Status ReadIndex();
  absl::Status ReadAt(uint64_t offset, size_t size, std::string& bytes) const;

  Descriptor file_;
  v1::Capsule index_;
  uint64_t data_bytes_ = 0;
};

}  // namespace gpugraph
