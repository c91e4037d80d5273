// Faults, hangs and killed workers, beside a bystander on the same device.
// GPUGRAPH_CHAOS_ROUNDS sets how many.
#include <csignal>
#include <future>
#include <iostream>
#include <thread>

#include "absl/strings/substitute.h"
#include "tests/endurance/footprint.h"
#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {
namespace {

constexpr int kBriefRounds = 12;
// Each victim holds memory of every kind, so that any that is not returned shows.
constexpr char kVictim[] = R"(
buffers:
  - {name: x, type: f32, count: 262144}
  - {name: pinned, type: f32, count: 1024, memory: host}
  - {name: array, type: f32, shape: [64, 64], memory: array}
  - {name: scratch, type: f32, count: 262144, memory: graph}
nodes:
  - {name: take, alloc: scratch}
  - {name: spoil, kernel: {function: fill, args: [-1, scratch]}}
  - {name: copy, memcpy: {from: scratch, to: x}}
  - {name: trouble, after: [copy], kernel: $0}
  - {name: give, free: scratch, after: [trouble]})";
constexpr char kFault[] = "{function: fault}";
constexpr char kHang[] = "{function: sleep, args: [2e7]}";

// It launches without pause, and checks every element after every launch.
class Bystander {
 public:
  Bystander(const client::Client& daemon, const std::string& device)
      : context_(daemon.CreateContext({.device = device}).value()),
        graph_(context_
                   .CreateGraph(Yaml(R"(
buffers: [{name: step, type: i64, count: 4096}, {name: total, type: i64, count: 4096}]
nodes:
  - {name: count, kernel: {function: iota, args: [step]}}
  - {name: add, kernel: {function: axpy, args: [3, step, total]}})"))
                   .value()),
        thread_([this](const std::stop_token& stop) { Work(stop); }) {}

  int64_t right_results() const { return right_results_; }

 private:
  void Work(const std::stop_token& stop) {
    ASSERT_OK_AND_ASSIGN(const client::Buffer total, context_.OpenBuffer("total"));
    while (!stop.stop_requested()) {
      ASSERT_OK(graph_.Launch());
      ASSERT_OK_AND_ASSIGN(const std::vector<int64_t> values, total.Read<int64_t>());
      std::vector<int64_t> expected(4096);
      for (int64_t i = 0; int64_t& value : expected) value = 3 * i++ * (right_results_ + 1);
      ASSERT_EQ(values, expected);
      ++right_results_;
    }
  }

  const client::Context context_;
  const client::Graph graph_;
  std::atomic<int64_t> right_results_ = 0;
  std::jthread thread_;
};

class Chaos : public OnDevice {
 protected:
  enum Mishap : uint8_t { kFaults, kFaultsWithTrail, kHangs, kKilledBusy, kKilledIdle, kMishaps };

  void Suffer(Mishap mishap) const {
    ASSERT_OK_AND_ASSIGN(const client::Context context,
                         daemon_.client->CreateContext({.device = device()}));
    const bool faults = mishap == kFaults || mishap == kFaultsWithTrail;
    ASSERT_OK_AND_ASSIGN(
        const client::Graph graph,
        context.CreateGraph(Yaml(absl::Substitute(kVictim, faults ? kFault : kHang))));
    const pid_t worker = context.Info()->worker_pid();
    ASSERT_GT(worker, 0);
    client::LaunchOptions options;
    if (mishap == kFaultsWithTrail) options.mode = v1::LAUNCH_MODE_TRAIL;
    if (mishap == kHangs) options.timeout = absl::Milliseconds(on_gpu() ? 200 : 10);

    if (mishap == kKilledIdle) kill(worker, SIGKILL);
    auto launch = std::async(std::launch::async, [&] { return graph.Launch(options).status(); });
    if (mishap == kKilledBusy) {
      ASSERT_TRUE(Eventually([&] { return graph.Info()->instantiated(); }));
      launch.wait_for(std::chrono::milliseconds(on_gpu() ? 100 : 2));
      kill(worker, SIGKILL);
    }
    const absl::Status outcome = launch.get();
    ASSERT_EQ(DetailOf(outcome, Detail::kReason), faults             ? kKernelFault
                                                  : mishap == kHangs ? kLaunchTimeout
                                                                     : kContextEnded)
        << outcome;
    ASSERT_EQ(DetailOf(outcome, Detail::kNode), mishap == kFaultsWithTrail ? "trouble" : "");
    ASSERT_EQ(context.Info()->state(), faults             ? v1::CONTEXT_STATE_FAULTED
                                       : mishap == kHangs ? v1::CONTEXT_STATE_TIMED_OUT
                                                          : v1::CONTEXT_STATE_LOST);
  }

  // The first GPU is listed first, and the cpu device last.
  v1::Device Now() const {
    const v1::ListDevicesResponse host = daemon_.client->ListDevices().value();
    return host.devices(on_gpu() ? 0 : host.devices_size() - 1);
  }
  uint64_t UsedMemory() const { return Now().status().used_memory_bytes(); }
  HostFootprint Held() const { return HostFootprint::Of(daemon_.process->pid()); }

  const Daemon daemon_;
};
GG_ON_DEVICES(Chaos, "cpu", "cuda");

TEST_P(Chaos, ABystandersResultsStayRightAndAllIsReturned) {
  const char* asked = std::getenv("GPUGRAPH_CHAOS_ROUNDS");
  const int rounds = asked == nullptr ? kBriefRounds : std::stoi(asked);
  const uint64_t memory_before = UsedMemory();
  const HostFootprint before = Held();
  {
    const Bystander bystander(*daemon_.client, device());
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      SCOPED_TRACE(round);
      const int64_t so_far = bystander.right_results();
      Suffer(static_cast<Mishap>(round % kMishaps));
      ASSERT_TRUE(Eventually([&] { return bystander.right_results() > so_far || HasFailure(); }));
      ASSERT_TRUE(Now().health().healthy()) << Now().health().message();
    }
    std::cout << rounds << " mishaps, and " << bystander.right_results() << " right results\n";
  }
  // The last canary may still be on its way.
  HostFootprint after;
  uint64_t memory_after = 0;
  EXPECT_TRUE(Eventually([&] {
    after = Held();
    memory_after = UsedMemory();
    return after.children == 0 && after.descriptors <= before.descriptors &&
           memory_after <= memory_before;
  }));
  std::cout << "daemon before: " << before << "\ndaemon after:  " << after << "\n";
  if (!on_gpu()) return;
  if (!Now().status().has_used_memory_bytes()) GTEST_SKIP() << "NVML gives no figure for memory.";
  std::cout << "device memory: " << memory_before << " bytes before, " << memory_after
            << " after\n";
}

}  // namespace
}  // namespace gpugraph::test
