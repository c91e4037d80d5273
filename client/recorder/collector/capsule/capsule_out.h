// A capsule's file while it is being written. It takes its name only once it is whole.
#pragma once

#include <string>

#include "absl/status/statusor.h"
#include "core/base/descriptor.h"
#include "gpugraph/v1/capsule.pb.h"

namespace gpugraph::recorder {

class CapsuleOut {
 public:
  // Refuses a path that can never work.
  static absl::Status Check(const std::string& path);

  explicit CapsuleOut(std::string path);
  CapsuleOut(const CapsuleOut&) = delete;
  CapsuleOut& operator=(const CapsuleOut&) = delete;
  // Unless it was finished, nothing is left.
  ~CapsuleOut();

  absl::Status Begin();
  absl::Status Write(absl::string_view bytes);
  absl::Status Finish(const v1::Capsule& index);
  uint64_t size() const { return size_; }

 private:
  absl::Status Failure() const;

  std::string path_;
  // Empty for a device or a pipe, which is written as it is.
  std::string unfinished_path_;
  Descriptor file_;
  uint64_t size_ = 0;
};

}  // namespace gpugraph::recorder
