#include "core/device/cuda/compiler/header_socket.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <algorithm>
#include <climits>
#include <cstring>

#include "core/base/descriptor.h"

namespace gpugraph::cuda {
namespace {

// One byte, with room for one descriptor beside it.
struct Parcel {
  char byte = 0;
  iovec data = {&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr message = {
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof(control)};
};

// It goes by the text alone, so the answer says nothing of what exists elsewhere. With no ".." left
// in a path, only the toolkit's own links lead out of its folder.
Descriptor OpenWithin(const std::filesystem::path& folder, const std::filesystem::path& wanted) {
  const std::filesystem::path path = wanted.lexically_normal();
  if (folder.empty() || std::ranges::mismatch(folder, path).in1 != folder.end()) return {};
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC));
}

}  // namespace

int AskForHeader(int socket, const char* path) {
  const size_t size = std::strlen(path) + 1;
  Parcel parcel;
  if (size > PATH_MAX || write(socket, path, size) < 0 ||
      recvmsg(socket, &parcel.message, 0) <= 0) {
    return -1;
  }
  int file = -1;
  if (const cmsghdr* rights = CMSG_FIRSTHDR(&parcel.message)) {
    std::memcpy(&file, CMSG_DATA(rights), sizeof(file));
  }
  return file;
}

bool AnswerForHeader(int socket, const std::filesystem::path& headers) {
  char path[PATH_MAX + 1] = {};
  if (read(socket, path, PATH_MAX) <= 0) return false;
  const Descriptor file = OpenWithin(headers, path);
  Parcel parcel;
  if (const int number = file.get(); file.valid()) {
    cmsghdr* rights = CMSG_FIRSTHDR(&parcel.message);
    rights->cmsg_len = CMSG_LEN(sizeof(number));
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), &number, sizeof(number));
  } else {
    parcel.message.msg_controllen = 0;
  }
  // A sandbox that does not read its answers must not keep this side from its deadline.
  sendmsg(socket, &parcel.message, MSG_NOSIGNAL | MSG_DONTWAIT);
  return true;
}

}  // namespace gpugraph::cuda
