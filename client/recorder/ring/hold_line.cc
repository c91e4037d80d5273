#include "client/recorder/ring/hold_line.h"

#include <poll.h>
#include <sys/socket.h>

#include <cerrno>

namespace gpugraph::recorder {

bool HoldLine::SendBytes(absl::string_view message) {
  uint32_t size = message.size();
  return Move(reinterpret_cast<char*>(&size), sizeof(size), /*outwards=*/true) &&
         Move(const_cast<char*>(message.data()), size, /*outwards=*/true);
}

bool HoldLine::ReceiveBytes(std::string& message) {
  uint32_t size = 0;
  if (!Move(reinterpret_cast<char*>(&size), sizeof(size), /*outwards=*/false)) return false;
  message.resize(size);
  return Move(message.data(), size, /*outwards=*/false);
}

bool HoldLine::Move(char* bytes, size_t size, bool outwards) {
  constexpr int kPatienceSeconds = 120;
  // Counted in waits and not by the clock, so that a stopped job loses none of it.
  for (int waits = 0; size > 0 && !broken_;) {
    const ssize_t moved = outwards ? send(socket_, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL)
                                   : recv(socket_, bytes, size, MSG_DONTWAIT);
    if (moved > 0) {
      bytes += moved;
      size -= moved;
      waits = 0;
    } else if (moved < 0 && (errno == EAGAIN || errno == EINTR)) {
      pollfd watched{.fd = socket_, .events = static_cast<short>(outwards ? POLLOUT : POLLIN)};
      broken_ = poll(&watched, 1, 1000) == 0 && ++waits == kPatienceSeconds;
    } else {
      broken_ = true;
    }
  }
  return !broken_;
}

}  // namespace gpugraph::recorder
