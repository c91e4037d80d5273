#include "server/access/local_token_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/random.h>

#include <cerrno>

#include "absl/strings/escaping.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/local_token.h"

namespace gpugraph {
namespace {

constexpr size_t kRandomBytes = 24;

}  // namespace

absl::StatusOr<std::unique_ptr<LocalTokenFile>> LocalTokenFile::Open(int port) {
  std::unique_ptr<LocalTokenFile> made(new LocalTokenFile(LocalTokenPath(port)));
  const std::filesystem::path directory = made->path_.parent_path();
  if (mkdir(directory.c_str(), S_IRWXU) != 0 && errno != EEXIST) {
    return absl::ErrnoToStatus(errno, "Cannot make " + directory.string());
  }
  if (!IsPrivateDirectory(directory)) {
    return Invalid(directory.string(), " is not a directory of this user with mode 0700");
  }
  made->directory_ = Descriptor(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  flock(made->directory_.get(), LOCK_SH | LOCK_NB);
  made->file_ =
      Descriptor(open(made->path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
  if (!made->file_.valid())
    return absl::ErrnoToStatus(errno, "Cannot open " + made->path_.string());
  // A token that a killed daemon left may since have been sent to whoever took its port.
  if (flock(made->file_.get(), LOCK_EX | LOCK_NB) == 0) GG_RETURN_IF_ERROR(made->WriteNewToken());
  flock(made->file_.get(), LOCK_SH);
  GG_ASSIGN_OR_RETURN(made->token_, ReadFile(made->path_, 2 * kRandomBytes));
  if (made->token_.size() != 2 * kRandomBytes) return Invalid(made->path_.string(), " is damaged");
  return made;
}

absl::Status LocalTokenFile::WriteNewToken() {
  std::string random(kRandomBytes, '\0');
  if (getentropy(random.data(), random.size()) != 0) {
    return absl::ErrnoToStatus(errno, "Cannot get random bytes");
  }
  return WriteFile(path_, absl::BytesToHexString(random));
}

LocalTokenFile::~LocalTokenFile() {
  if (file_.valid() && flock(file_.get(), LOCK_EX | LOCK_NB) == 0) unlink(path_.c_str());
}

}  // namespace gpugraph
