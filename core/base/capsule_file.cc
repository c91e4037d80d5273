#include "core/base/capsule_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "core/base/checksum.h"
#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

constexpr absl::string_view kCapsuleStart = "gpugraph capsule ";

struct CapsuleTail {
  uint64_t index_bytes = 0;
  uint64_t index_checksum = 0;
  char mark[8] = {'c', 'a', 'p', 's', 'u', 'l', 'e', '\n'};
};

}  // namespace

std::string CapsuleFirstLine() { return absl::StrCat(kCapsuleStart, kCapsuleVersion, "\n"); }

std::string CapsuleEnding(const v1::Capsule& capsule) {
  std::string bytes = capsule.SerializeAsString();
  const CapsuleTail tail{bytes.size(), Checksum(bytes.data(), bytes.size())};
  return bytes.append(reinterpret_cast<const char*>(&tail), sizeof(tail));
}

absl::Status CheckCapsuleVersion(uint32_t version) {
  if (version == kCapsuleVersion) return absl::OkStatus();
  return Invalid("The capsule has version ", version, ", and this gpugraph reads version ",
                 kCapsuleVersion, ".");
}

bool IsCapsuleFile(const std::filesystem::path& path) {
  if (std::error_code none; !std::filesystem::is_regular_file(path, none)) return false;
  std::string start(kCapsuleStart.size(), '\0');
  return std::ifstream(path).read(start.data(), start.size()) && start == kCapsuleStart;
}

absl::StatusOr<CapsuleFile> CapsuleFile::Open(const std::filesystem::path& path) {
  CapsuleFile capsule;
  capsule.file_ = Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!capsule.file_.valid()) {
    const int error = errno;
    return absl::Status(
        error == ENOENT ? absl::StatusCode::kNotFound : absl::StatusCode::kInvalidArgument,
        absl::StrCat("Cannot read ", Printable(path.string()), ": ", std::strerror(error), "."));
  }
  const absl::Status read = capsule.ReadIndex();
  if (!read.ok()) return Invalid(Printable(path.string()), ": ", read.message());
  return capsule;
}

absl::Status CapsuleFile::ReadIndex() {
  struct stat about{};
  if (fstat(file_.get(), &about) != 0 || !S_ISREG(about.st_mode)) {
    return Invalid("A capsule is read from its end, so it must be a regular file.");
  }
  const uint64_t size = about.st_size;
  const size_t first_line = CapsuleFirstLine().size();
  std::string bytes;
  GG_RETURN_IF_ERROR(ReadAt(0, std::min<uint64_t>(size, 2 * first_line), bytes));
  if (!absl::StartsWith(bytes, kCapsuleStart)) {
    return Invalid("It is not a capsule. `gpugraph record --capsule PATH` saves one.");
  }
  if (uint32_t version = 0;
      absl::SimpleAtoi(bytes.substr(0, bytes.find('\n')).substr(kCapsuleStart.size()), &version)) {
    GG_RETURN_IF_ERROR(CheckCapsuleVersion(version));
  }
  const bool starts_well = absl::StartsWith(bytes, CapsuleFirstLine());

  CapsuleTail tail;
  absl::Status cut = Invalid("The capsule is cut short, or its end is damaged.");
  if (size < first_line + sizeof(tail)) return cut;
  if (!starts_well) {
    return Invalid("The capsule's first line is damaged, as by a copy that took it for text.");
  }
  GG_RETURN_IF_ERROR(ReadAt(size - sizeof(tail), sizeof(tail), bytes));
  if (!absl::EndsWith(bytes, absl::string_view(tail.mark, sizeof(tail.mark)))) return cut;
  bytes.copy(reinterpret_cast<char*>(&tail), sizeof(tail));
  const uint64_t between = size - first_line - sizeof(tail);
  if (tail.index_bytes > std::min<uint64_t>(between, kMaxMessageBytes)) return cut;
  data_bytes_ = between - tail.index_bytes;
  GG_RETURN_IF_ERROR(ReadAt(first_line + data_bytes_, tail.index_bytes, bytes));
  if (Checksum(bytes.data(), bytes.size()) != tail.index_checksum ||
      !index_.ParseFromString(bytes)) {
    return Invalid("The capsule's index is damaged.");
  }
  return absl::OkStatus();
}

absl::Status CapsuleFile::ReadData(uint64_t offset, size_t most, std::string& data) const {
  return ReadAt(CapsuleFirstLine().size() + offset, std::min<uint64_t>(most, data_bytes_ - offset),
                data);
}

absl::Status CapsuleFile::ReadAt(uint64_t offset, size_t size, std::string& bytes) const {
  bytes.resize(size);
  for (size_t done = 0; done < size;) {
    const ssize_t read = pread(file_.get(), bytes.data() + done, size - done, offset + done);
    if (read == 0) return Invalid("The capsule was cut short while it was being read.");
    if (read < 0) return Invalid("Cannot read the capsule: ", std::strerror(errno), ".");
    done += read;
  }
  return absl::OkStatus();
}

}  // namespace gpugraph
