#include "server/daemon/stop_signals.h"

#include <poll.h>
#include <sys/signalfd.h>

#include <csignal>
#include <iterator>

namespace gpugraph {

StopSignals::StopSignals(bool exit_with_parent) : exit_with_parent_(exit_with_parent) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  // Past a limit on the size of files, a write then fails as on a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
  // Inherited as ignored, it would let a worker's id be reused before the daemon has reaped it.
  std::signal(SIGCHLD, SIG_DFL);
  signals_ = Descriptor(signalfd(-1, &signals, SFD_CLOEXEC));
}

StopSignals::Stop StopSignals::Await(int milliseconds) const {
  pollfd watched[] = {{.fd = signals_.get(), .events = POLLIN},
                      {.fd = exit_with_parent_ ? STDIN_FILENO : -1, .events = POLLIN}};
  if (poll(watched, std::size(watched), milliseconds) <= 0) return Stop::kNotYet;
  if (watched[0].revents != 0) {
    signalfd_siginfo signal = {};
    const bool drains =
        read(signals_.get(), &signal, sizeof(signal)) > 0 && signal.ssi_signo == SIGTERM;
    return drains ? Stop::kAfterDrain : Stop::kNow;
  }
  char ignored[256];
  return read(STDIN_FILENO, ignored, sizeof(ignored)) > 0 ? Stop::kNotYet : Stop::kNow;
}

}  // namespace gpugraph
