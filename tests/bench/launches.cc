// Launches through the daemon, against what the same would cost without it.
#include <algorithm>
#include <bit>

#include "core/base/duration.h"
#include "core/base/file.h"
#include "examples/jacobi/solver.h"
#include "tests/bench/bench.h"
#include "tests/bench/chain.h"
#include "tests/bench/echo.h"
#include "tests/bench/native.h"

namespace gpugraph::bench {
namespace {

Figure LaunchChain(const client::Client& daemon, const v1::Device& device, int nodes,
                   bool streamed) {
  const client::Context context = daemon.CreateContext().value();
  const client::Graph graph = Chain(context, nodes);
  client::LaunchStream stream = graph.StreamLaunches();
  NativeChain native(device, nodes);
  Echo sync("sync");
  Echo callback("callback");
  Echo awake("awake");
  std::vector<double> on_device;
  const auto ours = [&] {
    const v1::LaunchResult result = (streamed ? stream.Launch() : graph.Launch()).value();
    on_device.push_back(absl::ToDoubleMicroseconds(FromProto(result.device_time())));
  };
  const std::vector<double> times =
      Medians(20, nodes == 1 ? 200 : 30,
              {ours, [&] { streamed ? sync.CallOnStream() : sync.Call(); },
               [&] { streamed ? callback.CallOnStream() : callback.Call(); },
               [&] { streamed ? awake.CallOnStream() : awake.CallAndStayAwake(); },
               [&] { native.Launch(); }});
  return {times[0],
          std::min({times[1], times[2], times[3]}) + times[4],
          {{"sync_echo_us", times[1]},
           {"callback_echo_us", times[2]},
           {"awake_echo_us", times[3]},
           {"native_us", times[4]},
           {"device_us", Quantile(on_device, 0.5)}}};
}

Figure Repeat(const client::Client& daemon, const v1::Device& device) {
  constexpr uint32_t kLaunches = 10'000;
  const client::Context context = daemon.CreateContext().value();
  const client::Graph graph = Chain(context, 1);
  NativeChain native(device, 1);
  const std::vector<double> times =
      Medians(15, 1,
              {[&] { Must(graph.Launch({.repeat = kLaunches}).status()); },
               [&] { native.Launch(kLaunches); }});
  return {times[0], times[1]};
}

Figure SetVariable(const client::Client& daemon, const v1::Device& /*device*/) {
  const client::Context context = daemon.CreateContext().value();
  const client::Graph graph = Chain(context, 10'000);
  uint32_t value = 0;
  const std::vector<double> times =
      Medians(10, 10,
              {[&] { Must(graph.Launch({.variables = {{"v", ++value}}}).status()); },
               [&] { Must(graph.Launch().status()); }});
  return {times[0], times[1]};
}

Figure LaunchAfterProfile(const client::Client& daemon, const v1::Device& /*device*/) {
  const client::Context profiled = daemon.CreateContext().value();
  const client::Context untouched = daemon.CreateContext().value();
  const client::Graph after = Chain(profiled, 1000);
  const client::Graph before = Chain(untouched, 1000);
  Must(after.Launch().status());
  Must(after.Profile().status());
  const std::vector<double> times = Medians(
      20, 30, {[&] { Must(after.Launch().status()); }, [&] { Must(before.Launch().status()); }});
  return {times[0], times[1]};
}

Figure SolveJacobi(const client::Client& daemon, const v1::Device& /*device*/) {
  constexpr int kSide = 65;
  const client::Context context = daemon.CreateContext().value();
  Must(jacobi::Prepare(context, ReadFile(test::ExamplePath("jacobi/jacobi.cu"), 1 << 20).value(),
                       kSide));
  client::GraphBuilder one_step("step");
  for (const v1::Node& node : jacobi::Step(kSide)) one_step.Add(node);
  const client::Graph step = context.CreateGraph(one_step).value();
  const client::Graph solver = context.CreateGraph(jacobi::Solver(kSide)).value();
  const client::Buffer plate = context.OpenBuffer("plate").value();
  const client::Buffer progress = context.OpenBuffer("progress").value();

  double device_steps = 0;
  double client_steps = 0;
  const auto on_device = [&] {
    Must(plate.Write(jacobi::ColdPlate(kSide)));
    Must(solver.Launch().status());
    device_steps = progress.Read<uint32_t>().value()[1];
  };
  const auto from_client = [&] {
    Must(plate.Write(jacobi::ColdPlate(kSide)));
    client_steps = 0;
    do {
      Must(step.Launch().status());
      ++client_steps;
    } while (std::bit_cast<float>(progress.Read<uint32_t>().value()[0]) > jacobi::kTolerance);
  };
  const std::vector<double> times = Medians(3, 1, {on_device, from_client});
  return {times[0], times[1], {{"device_steps", device_steps}, {"client_steps", client_steps}}};
}

}  // namespace

std::vector<Benchmark> LaunchBenchmarks() {
  const auto chain = [](int nodes, bool streamed) {
    return [=](const client::Client& daemon, const v1::Device& device) {
      return LaunchChain(daemon, device, nodes, streamed);
    };
  };
  return {
      {"launch_1", "echo + native launch", 1.3, NeedsGpu, chain(1, false)},
      {"launch_1000", "echo + native launch", 1.1, NeedsGpu, chain(1000, false)},
      {"launch_stream", "streamed echo + native launch", 1.3, NeedsGpu, chain(1, true)},
      {"repeat", "native, back to back", 1.05, NeedsGpu, Repeat},
      {"set_variable_10000", "a plain launch", 1.1, NeedsGpu, SetVariable},
      {"profile_residue", "a context never profiled", 1.02, NeedsGpu, LaunchAfterProfile},
      {"jacobi_while", "the loop in the client", 0, NeedsGpu, SolveJacobi},
  };
}

}  // namespace gpugraph::bench
