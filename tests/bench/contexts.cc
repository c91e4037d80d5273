// Opening contexts, and launching in many at once.
#include <csignal>
#include <thread>

#include "absl/strings/str_format.h"
#include "client/cpp/private_daemon.h"
#include "tests/bench/chain.h"
#include "tests/bench/process.h"
#include "tests/support/paths.h"

namespace gpugraph::bench {
namespace {

constexpr std::chrono::milliseconds kCountingTime{500};

// Processes that launch natively for as long as this lives.
class NativeProcesses {
 public:
  NativeProcesses(const v1::Device& device, uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) {
      pids_.push_back(
          Start({test::ProgramPath("gpugraph-bench"), kRunNative, device.uuid(), path_}));
    }
    for (int waits = 0; tally_.ready < count; ++waits) {
      if (waits == 6000) Must(absl::InternalError("A native process did not start."));
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }
  ~NativeProcesses() {
    for (const pid_t pid : pids_) kill(pid, SIGKILL);
    for (const pid_t pid : pids_) Wait(pid);
  }

  const NativeTally& tally() const { return tally_; }

 private:
  test::TempDir folder_;
  const std::string path_ = folder_.path() / "tally";
  NativeTally& tally_ = MapTally(path_);
  std::vector<pid_t> pids_;
};

Figure WarmContext(const client::Client& /*shared*/, const v1::Device& device) {
  const auto daemon = client::PrivateDaemon::Start({"--quiet", "--spare-contexts=1"}).value();
  const client::Client client = client::Client::Connect(daemon->address()).value();
  const auto warm = [&] {
    // The spare opens meanwhile.
    std::this_thread::sleep_for(std::chrono::seconds(2));
    std::optional<client::Context> context;
    const double time = Microseconds([&] { context = client.CreateContext().value(); });
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return time;
  };
  Must(client.ListDevices().status());
  const std::vector<double> times =
      MediansOf(3, {warm, [&] { return NativeProcesses(device, 1).tally().open_us.load(); }});
  return {times[0], times[1]};
}

double LaunchesPerSecond(const std::atomic<uint64_t>& launches) {
  const uint64_t before = launches;
  const double time = Microseconds([] { std::this_thread::sleep_for(kCountingTime); });
  return (launches - before) * 1e6 / time;
}

// One client, context and stream for each.
double OurRate(const client::Client& daemon, int count) {
  std::atomic<uint64_t> launches = 0;
  std::atomic<int> ready = 0;
  std::vector<std::jthread> clients;
  clients.reserve(count);
  for (int i = 0; i < count; ++i) {
    clients.emplace_back([&](const std::stop_token& stop) {
      const client::Context context =
          client::Client::Connect(daemon.address()).value().CreateContext().value();
      const client::Graph graph = Chain(context, 1);
      client::LaunchStream stream = graph.StreamLaunches();
      for (++ready; !stop.stop_requested(); ++launches) Must(stream.Launch().status());
    });
  }
  while (ready < count) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  const double rate = LaunchesPerSecond(launches);
  for (std::jthread& one : clients) one.request_stop();
  return rate;
}

Figure ManyContexts(const client::Client& daemon, const v1::Device& device) {
  Figure figure;
  for (const int count : {1, 2, 4, 16}) {
    const double ours = figure.details[absl::StrFormat("ours_%02d_per_s", count)] =
        OurRate(daemon, count);
    const double native = figure.details[absl::StrFormat("native_%02d_per_s", count)] =
        LaunchesPerSecond(NativeProcesses(device, count).tally().launches);
    figure.ours = 1e6 / ours;
    figure.floor = 1e6 / native;
  }
  return figure;
}

}  // namespace

std::vector<Benchmark> ContextBenchmarks() {
  return {
      {"context_warm", "cuInit and a context", 0.05, NeedsGpu, WarmContext},
      {"contexts_16", "16 native processes", 0, NeedsGpu, ManyContexts},
  };
}

}  // namespace gpugraph::bench
