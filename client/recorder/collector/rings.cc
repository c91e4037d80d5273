#include "client/recorder/collector/rings.h"

#include <fcntl.h>

#include "absl/time/clock.h"

namespace gpugraph::recorder {

bool Rings::Process::LookAtWaits(absl::Time now) {
  constexpr absl::Duration kShortestToldWait = absl::Seconds(1);
  const uint64_t ended = ring.signals().waits_ended;
  if (std::exchange(waits_ended, ended) != ended || ring.signals().waits_begun <= ended) {
    unblocked = now;
  }
  const uint64_t since = now - unblocked < kShortestToldWait ? 0 : absl::ToUnixNanos(unblocked);
  return std::exchange(waiting_since, since) != since;
}

Batch Rings::Process::NewBatch(absl::Time now) const {
  return {.process = number,
          .process_id = ring.process_id(),
          .unix_nanos = static_cast<uint64_t>(absl::ToUnixNanos(now)),
          .waiting_since = waiting_since};
}

bool Rings::Empty(bool last) {
  const absl::MutexLock lock(&mutex_);
  Admit();
  if (!last && backlog_.Full()) return false;
  bool busy = false;
  std::erase_if(all_, [&](Process& process) {
    const bool gone = process.ring.WriterHasGone();
    std::optional<std::string> messages = process.ring.Receive();
    const bool ended = last || gone || !messages;
    const absl::Time now = absl::Now();
    if (!process.LookAtWaits(now) && !ended && messages->empty()) return false;
    Batch batch = process.NewBatch(now);
    batch.ended = ended;
    if (messages) {
      batch.messages = *std::move(messages);
    } else {
      batch.gap = kDamagedRing;
    }
    backlog_.Add(std::move(batch));
    busy = true;
    return ended;
  });
  return busy;
}

void Rings::AskToTime(uint32_t process, uint64_t instance, uint32_t launches) {
  const absl::MutexLock lock(&mutex_);
  const auto found = std::ranges::find(all_, process, &Process::number);
  if (found == all_.end()) return;
  found->ring.signals().launches_to_time = launches;
  found->ring.signals().instance_to_time = instance;
}

Descriptor Rings::LineTo(uint32_t process) {
  const absl::MutexLock lock(&mutex_);
  const auto found = std::ranges::find(all_, process, &Process::number);
  return Descriptor(found == all_.end() ? -1 : fcntl(found->ring.line(), F_DUPFD_CLOEXEC, 0));
}

void Rings::Admit() {
  for (auto ring = RingReader::Accept(listener_); !absl::IsUnavailable(ring.status());
       ring = RingReader::Accept(listener_)) {
    if (!ring.ok()) {
      backlog_.Add({.gap = std::string(ring.status().message())});
      continue;
    }
    const absl::Time now = absl::Now();
    all_.push_back({.number = ++count_, .ring = *std::move(ring), .unblocked = now});
    backlog_.Add(all_.back().NewBatch(now));
  }
}

}  // namespace gpugraph::recorder
