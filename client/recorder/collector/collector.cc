#include "client/recorder/collector/collector.h"

#include <filesystem>
#include <random>
#include <thread>

#include "absl/time/clock.h"
#include "client/recorder/collector/analyst.h"
#include "client/recorder/collector/journal_file.h"
#include "client/recorder/collector/program.h"
#include "client/recorder/collector/rings.h"
#include "client/recorder/collector/symbolizer.h"
#include "core/base/program.h"
#include "core/base/text.h"

namespace gpugraph::recorder {
namespace {

std::string Inherited(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

absl::StatusOr<std::vector<std::string>> ProbeEnvironment(const Settings& settings,
                                                          std::string& gap) {
  const std::filesystem::path folder = ProgramDirectory().parent_path() / "lib/gpugraph";
  const std::string probe = folder / "libgpugraph-recorder.so";
  if (!std::filesystem::exists(probe)) {
    return Invalid("There is no ", Printable(probe),
                   ". It is built only where there is a CUDA toolkit.");
  }
  if (const std::string other = Inherited("CUDA_INJECTION64_PATH");
      !other.empty() && other != probe) {
    gap = "Nothing is recorded. Another profiler is in CUDA_INJECTION64_PATH: " + AsUtf8(other);
    return std::vector<std::string>();
  }
  std::vector<std::string> environment = {
      absl::StrCat(kSettingsVariable, "=", SettingsText(settings)),
      "CUDA_INJECTION64_PATH=" + probe};
  if (Inherited("NVTX_INJECTION64_PATH").empty()) {
    environment.push_back("NVTX_INJECTION64_PATH=" + probe);
  }
  return environment;
}

// "app.py" for `python -u app.py --steps 3`.
std::string CommandName(const std::vector<std::string>& command) {
  const auto script =
      std::ranges::find_if(command, [](const std::string& word) { return word.ends_with(".py"); });
  constexpr size_t kMaxBytes = 64;
  return Shorten(AsUtf8(std::filesystem::path(script == command.end() ? command[0] : *script)
                            .filename()
                            .string()),
                 kMaxBytes);
}

// On a thread of its own, until the backlog is closed and empty. By then `wait_status` is set.
Recorded Analyse(RecordOptions& options, Symbolizer& symbolizer, Backlog& backlog, Rings& rings,
                 const std::optional<int>& wait_status) {
  const absl::Time start = absl::Now();
  // Its arguments may hold secrets, and recordings are shared.
  const RunFacts run{options.name.empty() ? CommandName(options.command) : options.name,
                     options.modes,
                     static_cast<uint64_t>(absl::ToInt64Nanoseconds(options.patience))};
  std::optional<Feed> feed;
  if (options.connect) {
    feed.emplace(options.connect, run.program, options.modes.profile_on_demand,
                 options.listener.warn);
  }
  RecordingWriter writer(run.program, std::move(options.file), feed ? &*feed : nullptr,
                         options.listener, {});
  JournalWriter journal(std::move(options.journal), run);
  const auto look_up = [&](const Frame& frame) {
    std::vector<Frame> found = symbolizer.LookUp(frame);
    journal.Add(frame, found);
    return found;
  };
  Analyst analyst(run, look_up, options.listener.warn, writer);
  CapsuleSaver saver(options.capsule, run.program, options.modes.capsule_launch, options.remark);
  if (!options.capsule.path.empty()) {
    analyst.SetOnHeld([&](uint32_t process, History& history, Handle instance) {
      saver.OnHeld(HoldLine(rings.LineTo(process).get()), history, instance);
    });
  }

  absl::Time next_tick = start;
  for (std::optional<Batch> batch; backlog.Take(batch);) {
    if (batch) {
      analyst.Take(*batch);
      journal.Add(*std::move(batch));
    }
    const absl::Time now = absl::Now();
    if (now < next_tick) continue;
    analyst.Tick(now);
    if (const auto asked = feed ? feed->TakeProfileRequest() : std::nullopt) {
      if (const auto found = analyst.FindInstance(asked->profile_graph())) {
        rings.AskToTime(found->first, found->second, asked->profile_launches());
      }
    }
    next_tick = absl::Now() + kPollPeriod;
    if (options.progress) options.progress(now - start, writer.graph_count(), analyst.totals());
  }
  writer.End(wait_status.value_or(0));
  if (!journal.Close()) options.listener.warn("The journal could not be written in full.");
  const bool whole = writer.whole();
  return {std::move(writer).TakeSummary(), whole, analyst.totals(), saver.outcome()};
}

}  // namespace

absl::StatusOr<Recorded> Record(RecordOptions options) {
  std::random_device random;
  const Settings settings{uint64_t{random()} << 32 | random(), options.modes};
  std::string gap;
  GG_ASSIGN_OR_RETURN(const auto environment, ProbeEnvironment(settings, gap));
  GG_ASSIGN_OR_RETURN(Descriptor listener, ListenForRings(settings.collector));
  Symbolizer symbolizer;
  const absl::Time start = absl::Now();
  GG_ASSIGN_OR_RETURN(RecordedProgram program,
                      RecordedProgram::Start(options.command, environment, options.quiet));
  // What was there is lost only now that there is something new.
  std::ignore = ftruncate(options.file.get(), 0);
  std::ignore = ftruncate(options.journal.get(), 0);

  Backlog backlog;
  if (!gap.empty()) backlog.Add({.gap = gap});
  std::optional<Recorded> recorded;
  Rings rings(std::move(listener), backlog);
  std::optional<int> status;
  std::thread analysis([&] { recorded = Analyse(options, symbolizer, backlog, rings, status); });
  while (!status) {
    if (absl::Now() - start > options.limit) program.Kill();
    status = program.Wait(rings.Empty(/*last=*/false) ? kPollPeriod / 10 : kPollPeriod);
  }
  const absl::Duration elapsed = absl::Now() - start;
  rings.Empty(/*last=*/true);
  backlog.Close();
  analysis.join();
  recorded->wait_status = *status;
  recorded->interrupted = program.interrupted();
  recorded->elapsed = elapsed;
  return *std::move(recorded);
}

}  // namespace gpugraph::recorder
