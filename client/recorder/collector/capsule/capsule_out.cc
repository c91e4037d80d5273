#include "client/recorder/collector/capsule/capsule_out.h"

#include <fcntl.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "core/base/capsule_file.h"
#include "core/base/error.h"
#include "core/base/text.h"

namespace gpugraph::recorder {

absl::Status CapsuleOut::Check(const std::string& path) {
  std::error_code none;
  if (std::filesystem::is_other(path, none)) return absl::OkStatus();
  const absl::Status status = CapsuleOut(path).Begin();
  return absl::IsResourceExhausted(status) ? absl::OkStatus() : status;
}

CapsuleOut::CapsuleOut(std::string path) : path_(std::move(path)) {
  std::error_code none;
  if (std::filesystem::is_symlink(path_, none) && std::filesystem::is_regular_file(path_, none)) {
    path_ = std::filesystem::canonical(path_, none);
  }
}

CapsuleOut::~CapsuleOut() {
  if (!unfinished_path_.empty()) std::remove(unfinished_path_.c_str());
}

absl::Status CapsuleOut::Failure() const {
  const bool full = errno == ENOSPC || errno == EDQUOT;
  return {full ? absl::StatusCode::kResourceExhausted : absl::StatusCode::kInvalidArgument,
          absl::StrCat("Cannot write ", Printable(path_), ": ", std::strerror(errno), ".")};
}

absl::Status CapsuleOut::Begin() {
  if (std::error_code none;
      std::filesystem::exists(path_, none) && !std::filesystem::is_regular_file(path_, none)) {
    file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  } else {
    std::string name = path_ + ".XXXXXX";
    file_ = Descriptor(mkostemp(name.data(), O_CLOEXEC));  // for its owner alone
    if (file_.valid()) unfinished_path_ = name;
  }
  return file_.valid() ? Write(CapsuleFirstLine()) : Failure();
}

absl::Status CapsuleOut::Write(absl::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0) return Failure();
    bytes.remove_prefix(written);
  }
  return absl::OkStatus();
}

absl::Status CapsuleOut::Finish(const v1::Capsule& index) {
  GG_RETURN_IF_ERROR(Write(CapsuleEnding(index)));
  if (unfinished_path_.empty()) return absl::OkStatus();
  if (std::rename(unfinished_path_.c_str(), path_.c_str()) != 0) return Failure();
  unfinished_path_.clear();
  return absl::OkStatus();
}

}  // namespace gpugraph::recorder
