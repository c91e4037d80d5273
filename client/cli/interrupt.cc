#include "client/cli/interrupt.h"

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace gpugraph::cli {

void OnInterrupt(std::function<void()> clean_up) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction action = {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&signals, signal);  // nohup's choice stands
  }
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A closed pipe must not end the program before it has cleaned up either.
  std::signal(SIGPIPE, SIG_IGN);

  std::thread([signals, clean_up = std::move(clean_up)] {
    int received = 0;
    sigwait(&signals, &received);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    clean_up();
    std::raise(received);
  }).detach();
}

}  // namespace gpugraph::cli
