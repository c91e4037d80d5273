#include "client/recorder/collector/analyst.h"

#include "client/recorder/ring/ring.h"
#include "core/recording/journal/codec.h"

namespace gpugraph::recorder {
namespace {

void AddTo(const History::Totals& one, History::Totals& sum) {
  sum.launches += one.launches;
  sum.measured_launches += one.measured_launches;
  sum.eager_works += one.eager_works;
  sum.unclear_fault |= one.unclear_fault;
  sum.wants_timing |= one.wants_timing;
}

}  // namespace

Analyst::Analyst(const RunFacts& run, LookUp look_up,
                 std::function<void(const std::string&)> remark, RecordingWriter& writer)
    : options_{run.modes,
               std::move(look_up),
               {absl::Nanoseconds(run.patience_nanos), std::move(remark)}},
      writer_(writer) {}

void Analyst::Take(const Batch& batch) {
  const absl::Time now = absl::FromUnixNanos(batch.unix_nanos);
  if (batch.process == 0) return writer_.NoteGap(batch.gap);
  const auto [entry, first] = ledgers_.try_emplace(batch.process);
  std::unique_ptr<Ledger>& ledger = entry->second;
  if (first) ledger = std::make_unique<Ledger>(batch.process, batch.process_id, options_, writer_);
  if (ledger != nullptr) {
    ledger->SetWaiting(batch.waiting_since == 0
                           ? std::nullopt
                           : std::optional(absl::FromUnixNanos(batch.waiting_since)));
    const bool sound = ForEachMessage(batch.messages, [&](absl::string_view bytes) {
      std::optional<Event> event = Decode(bytes);
      if (!event) return false;
      if (const auto* held = std::get_if<LaunchHeld>(&*event); held != nullptr && on_held_) {
        on_held_(batch.process, ledger->history(), held->instance);
      }
      ledger->Apply(*std::move(event), now);
      return true;
    });
    if (!sound || !batch.gap.empty()) ledger->Apply(Warned{sound ? batch.gap : kDamagedRing}, now);
    if (!sound || batch.ended) {
      ledger->Close(now);
      AddTo(ledger->totals(), of_ended_);
      ledger = nullptr;
    }
  }
  if (batch.ended) ledgers_.erase(entry);
}

void Analyst::Tick(absl::Time now) {
  const bool glances = writer_.feeds() && now >= next_glance_;
  if (glances) next_glance_ = now + Feed::kPeriod / 2;
  for (const auto& [number, ledger] : ledgers_) {
    if (ledger == nullptr) continue;
    ledger->Tick(now);
    if (glances) ledger->Glance();
  }
}

std::optional<std::pair<uint32_t, Handle>> Analyst::FindInstance(const std::string& graph) const {
  for (const auto& [number, ledger] : ledgers_) {
    const Handle instance = ledger == nullptr ? 0 : ledger->InstanceNamed(graph);
    if (instance != 0) return std::pair(number, instance);
  }
  return std::nullopt;
}

History::Totals Analyst::totals() const {
  History::Totals sum = of_ended_;
  for (const auto& [number, ledger] : ledgers_) {
    if (ledger != nullptr) AddTo(ledger->totals(), sum);
  }
  return sum;
}

}  // namespace gpugraph::recorder
