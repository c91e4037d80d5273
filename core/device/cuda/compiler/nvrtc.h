// NVRTC itself.
#pragma once

#include <filesystem>
#include <memory>

#include "absl/status/statusor.h"
#include "gpugraph/internal/compiler.pb.h"

namespace gpugraph::cuda {

class Nvrtc {
 public:
  // Loads all the code that a compile needs, since the sandbox lets no library in.
  static absl::StatusOr<Nvrtc> Load(int driver_major);

  // The toolkit's folder of headers. Empty unless the toolkit is installed whole.
  const std::filesystem::path& headers() const { return headers_; }

  // Sets the reply's log whether or not it succeeds. RESOURCE_EXHAUSTED if memory ran out.
  absl::Status Compile(const internal::CompileRequest& request,
                       internal::CompileReply& reply) const;

 private:
  struct Api;

  std::shared_ptr<const Api> api_;
  std::filesystem::path headers_;
};

}  // namespace gpugraph::cuda
