#include "tests/endurance/soak/crowd.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include <csignal>
#include <random>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/time/clock.h"
#include "core/base/spawn.h"

namespace gpugraph::test {
namespace {

constexpr int64_t kCallsBetweenVanishings = 1000;

std::atomic<int64_t>* MapCallCount(int file) {
  void* mapped = ftruncate(file, sizeof(int64_t)) != 0
                     ? MAP_FAILED
                     : mmap(nullptr, sizeof(int64_t), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  if (mapped == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  return static_cast<std::atomic<int64_t>*>(mapped);
}

}  // namespace

std::atomic<int64_t>& SharedCallCount() { return *MapCallCount(STDIN_FILENO); }

Crowd::Crowd(std::string address, int clients)
    : address_(std::move(address)),
      shared_(memfd_create("gpugraph-soak", MFD_CLOEXEC)),
      calls_(MapCallCount(shared_.get())),
      clients_(clients) {}

absl::Status Crowd::RunUntil(int64_t calls) {
  const absl::Cleanup all_vanish = [this] {
    for (pid_t& client : clients_) Vanish(client);
  };
  std::mt19937 random;
  int64_t next_vanishing = *calls_ + kCallsBetweenVanishings;
  while (*calls_ < calls) {
    for (pid_t& client : clients_) {
      if (client == 0) client = Spawn();
      if (waitpid(client, nullptr, WNOHANG) == 0) continue;
      client = 0;
      return absl::InternalError("A client got an answer that it did not expect.");
    }
    if (*calls_ >= next_vanishing) {
      Vanish(clients_[random() % clients_.size()]);
      next_vanishing += kCallsBetweenVanishings;
    }
    absl::SleepFor(absl::Milliseconds(20));
  }
  return absl::OkStatus();
}

pid_t Crowd::Spawn() {
  return gpugraph::Spawn({"/proc/self/exe", std::string(kAsSoakClient), address_},
                         {.descriptors = {{STDIN_FILENO, shared_.get()}}})
      .value();
}

void Crowd::Vanish(pid_t& client) {
  if (client == 0) return;
  kill(client, SIGKILL);
  waitpid(std::exchange(client, 0), nullptr, 0);
  ++vanished_;
}

}  // namespace gpugraph::test
