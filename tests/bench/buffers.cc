// Streaming a large buffer, against a bare gRPC stream of the same chunks.
#include "tests/bench/bench.h"
#include "tests/bench/echo.h"

namespace gpugraph::bench {
namespace {

constexpr uint64_t kBufferBytes = 1 << 30;
// The ratio of times at which the throughput is 80%.
constexpr double kBufferTarget = 1.25;

Figure StreamBuffer(const client::Client& daemon, bool writing) {
  const client::Context context = daemon.CreateContext().value();
  const client::Buffer buffer =
      context.CreateBuffer(client::BufferOf<uint8_t>("b", kBufferBytes)).value();
  const std::string bytes(writing ? kBufferBytes : 0, 'x');
  Echo bare("sync");
  const std::vector<double> times = Medians(
      3, 1,
      {[&] {
         Must(writing ? buffer.WriteBytes(bytes) : buffer.ReadChunks(0, kBufferBytes, [](auto) {}));
       },
       [&] { writing ? bare.Send(bytes) : bare.Receive(kBufferBytes); }});
  return {times[0], times[1]};
}

}  // namespace

std::vector<Benchmark> BufferBenchmarks() {
  return {
      {"write_1gib", "a bare stream", kBufferTarget, NeedsNothing,
       [](const auto& daemon, const auto&) { return StreamBuffer(daemon, true); }},
      {"read_1gib", "a bare stream", kBufferTarget, NeedsNothing,
       [](const auto& daemon, const auto&) { return StreamBuffer(daemon, false); }},
  };
}

}  // namespace gpugraph::bench
