// A capsule of `llama_1b`: loading it, and its launches against the program's own.
#include <fstream>

#include "client/cpp/capsule.h"
#include "client/cpp/private_daemon.h"
#include "core/capsule/check.h"
#include "tests/bench/bench.h"
#include "tests/bench/native.h"
#include "tests/bench/process.h"
#include "tests/support/paths.h"
#include "tests/support/unruly.h"

namespace gpugraph::bench {
namespace {

// As many as the program times.
constexpr uint32_t kReplays = 30;

struct SavedLlama {
  SavedLlama() {
    const std::string path = folder.path() / "llama.capsule";
    ReplayMicroseconds("models.py", "llama_1b", {"record", "--capsule", path});
    file = CapsuleFile::Open(path).value();
  }

  test::TempDir folder;
  std::optional<CapsuleFile> file;
};

const SavedLlama& Llama() {
  static const SavedLlama saved;
  return saved;
}

Figure ReplayCapsule(const client::Client& daemon, const v1::Device& /*device*/) {
  const double own = ReplayMicroseconds("models.py", "llama_1b", {});
  const client::Context context = daemon.CreateContext().value();
  const client::Capsule capsule = client::Capsule::Load(context, *Llama().file).value();
  if (!capsule.Replay().value().matches()) Must(absl::InternalError("It does not match."));
  const auto launch = [&] { Must(capsule.graph().Launch({.repeat = kReplays}).status()); };
  return {Medians(5, 1, {launch})[0] / kReplays, own};
}

// Both files are in the page cache, and both sides have their context already.
Figure LoadCapsule(const client::Client& /*shared*/, const v1::Device& device) {
  const auto own = client::PrivateDaemon::Start({"--quiet"}).value();
  const client::Client daemon = client::Client::Connect(own->address()).value();
  const std::string raw = Llama().folder.path() / "raw";
  {
    const client::Context context = daemon.CreateContext().value();
    const client::Capsule capsule = client::Capsule::Load(context, *Llama().file).value();
    std::ofstream out(raw);
    for (const v1::SnapshotBuffer& region : Llama().file->index().snapshot().buffers()) {
      Must(context.OpenBuffer(region.name())->ReadChunks(0, std::nullopt, [&](auto chunk) {
        out << chunk;
      }));
    }
  }
  const auto load = [&] {
    const client::Context context = daemon.CreateContext().value();
    return Microseconds(
        [&] { client::Capsule::Load(context, *Llama().file).value().graph().Release(); });
  };
  const std::vector<double> times = MediansOf(3, {load, [&] { return CopyToDevice(device, raw); }});
  constexpr double kMib = 1 << 20;
  return {times[0],
          times[1],
          {{"memory_mib", capsule::MemoryBytes(Llama().file->index()) / kMib},
           {"code_mib", capsule::CodeBytes(Llama().file->index()) / kMib},
           {"file_mib", Llama().file->data_bytes() / kMib},
           {"daemon_peak_mib", test::PeakMemory(own->pid()) / kMib}}};
}

}  // namespace

std::vector<Benchmark> CapsuleBenchmarks() {
  return {{"capsule_replay", "the program's own", 1.02, NeedsTorch, ReplayCapsule},
          {"capsule_load", "reading its memory and copying that", 2, NeedsTorch, LoadCapsule}};
}

}  // namespace gpugraph::bench
