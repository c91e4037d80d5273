#include "client/recorder/ring/ring.h"

#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "absl/strings/str_cat.h"

namespace gpugraph::recorder {
namespace {

using Length = uint32_t;
constexpr Length kMaxMessage = 1 << 30;

struct RingAddress {
  explicit RingAddress(uint64_t collector) {
    absl::StrCat("gpugraph-record-", collector).copy(address.sun_path + 1, 64);
  }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

  sockaddr_un address{.sun_family = AF_UNIX};
};

// One byte, with room for one descriptor.
struct Envelope {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  msghdr header{
      .msg_iov = &data, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof(control)};
};

absl::StatusOr<MappedRing> MapRing(const Descriptor& file, int flags = 0) {
  void* memory =
      mmap(nullptr, sizeof(RingMemory), PROT_READ | PROT_WRITE, MAP_SHARED | flags, file.get(), 0);
  if (memory == MAP_FAILED) return absl::ErrnoToStatus(errno, "mmap");
  return MappedRing(static_cast<RingMemory*>(memory));
}

bool HasHungUp(const Descriptor& socket, int wait_milliseconds) {
  pollfd watched{.fd = socket.get(), .events = POLLRDHUP};
  return poll(&watched, 1, wait_milliseconds) > 0;
}

}  // namespace

void UnmapRing::operator()(RingMemory* memory) const { munmap(memory, sizeof(RingMemory)); }

absl::StatusOr<Descriptor> ListenForRings(uint64_t collector) {
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (bind(listener.get(), RingAddress(collector).get(), sizeof(sockaddr_un)) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return absl::ErrnoToStatus(errno, "Cannot listen for the program");
  }
  return listener;
}

absl::StatusOr<RingWriter> RingWriter::Connect(uint64_t collector) {
  Descriptor link(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (connect(link.get(), RingAddress(collector).get(), sizeof(sockaddr_un)) != 0) {
    return absl::ErrnoToStatus(errno, "connect");
  }
  const Descriptor file(memfd_create("gpugraph-record", MFD_CLOEXEC));
  if (ftruncate(file.get(), sizeof(RingMemory)) != 0) return absl::ErrnoToStatus(errno, "memfd");
  absl::StatusOr<MappedRing> memory = MapRing(file);
  if (!memory.ok()) return memory.status();

  Envelope envelope;
  cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
  *rights = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  const int number = file.get();
  std::memcpy(CMSG_DATA(rights), &number, sizeof(number));
  if (sendmsg(link.get(), &envelope.header, MSG_NOSIGNAL) != 1) {
    return absl::ErrnoToStatus(errno, "sendmsg");
  }
  return RingWriter(std::move(link), *std::move(memory));
}

bool RingWriter::Send(absl::string_view message, std::chrono::milliseconds patience) {
  const Length length = message.size();
  broken_ = broken_ || message.size() > kMaxMessage ||
            !Put({reinterpret_cast<const char*>(&length), sizeof(length)}, patience) ||
            !Put(message, patience);
  return !broken_;
}

bool RingWriter::Put(absl::string_view bytes, std::chrono::milliseconds patience) {
  // Counted in waits and not by the clock, so that a stopped job loses none of it.
  for (auto waits = patience.count(); !bytes.empty();) {
    const uint64_t written = memory_->written.load(std::memory_order_relaxed);
    const uint64_t at = written % RingMemory::kBytes;
    const size_t room = RingMemory::kBytes - (written - memory_->read.load());
    const size_t size = std::min({bytes.size(), room, RingMemory::kBytes - at});
    if (size == 0 && (HasHungUp(socket_, 1) || --waits <= 0)) return false;
    bytes.remove_prefix(bytes.copy(memory_->bytes + at, size));
    memory_->written.store(written + size, std::memory_order_release);
    if (size != 0) waits = patience.count();
  }
  return true;
}

absl::StatusOr<RingReader> RingReader::Accept(const Descriptor& listener) {
  Descriptor link(accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
  if (!link.valid()) return absl::UnavailableError(std::strerror(errno));
  ucred peer{};
  socklen_t size = sizeof(peer);
  if (getsockopt(link.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      (peer.uid != geteuid() && peer.uid != 0)) {
    return absl::PermissionDeniedError("A process of another user is not recorded.");
  }
  const timeval wait{.tv_sec = 5};
  setsockopt(link.get(), SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof(wait));
  Envelope envelope;
  int number = -1;
  if (recvmsg(link.get(), &envelope.header, MSG_CMSG_CLOEXEC) == 1) {
    const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
    if (rights != nullptr) std::memcpy(&number, CMSG_DATA(rights), sizeof(number));
  }
  const Descriptor file(number);
  struct stat about{};
  if (fstat(file.get(), &about) != 0 || about.st_size != sizeof(RingMemory)) {
    return absl::DataLossError(absl::StrCat("Process ", peer.pid, " could not be recorded."));
  }
  // So that the program does not pay for new pages.
  absl::StatusOr<MappedRing> memory = MapRing(file, MAP_POPULATE);
  if (!memory.ok()) return memory.status();
  return RingReader(std::move(link), *std::move(memory), peer.pid);
}

bool RingReader::WriterHasGone() const { return HasHungUp(socket_, 0); }

std::optional<std::string> RingReader::Receive() {
  const uint64_t written = memory_->written.load(std::memory_order_acquire);
  if (written - read_ > RingMemory::kBytes) return std::nullopt;
  while (read_ != written) {
    const uint64_t at = read_ % RingMemory::kBytes;
    const size_t size = std::min(written - read_, RingMemory::kBytes - at);
    pending_.append(memory_->bytes + at, size);
    read_ += size;
  }
  memory_->read.store(read_);

  size_t whole = 0;
  ForEachMessage(pending_, [&](absl::string_view message) {
    whole += sizeof(Length) + message.size();
    return true;
  });
  if (pending_.size() - whole > sizeof(Length) + kMaxMessage) return std::nullopt;
  if (whole == 0) return "";
  std::string messages = std::exchange(pending_, pending_.substr(whole));
  messages.resize(whole);
  return messages;
}

bool ForEachMessage(absl::string_view messages, absl::FunctionRef<bool(absl::string_view)> visit) {
  for (Length length = 0; messages.size() >= sizeof(length);) {
    std::memcpy(&length, messages.data(), sizeof(length));
    messages.remove_prefix(sizeof(length));
    if (messages.size() < length) break;
    if (!visit(messages.substr(0, length))) return false;
    messages.remove_prefix(length);
  }
  return true;
}

}  // namespace gpugraph::recorder
