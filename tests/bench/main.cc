// gpugraph-bench. docs/performance.md gives the method.
#include <algorithm>
#include <iostream>
#include <nlohmann/json.hpp>
#include <set>
#include <thread>

#include "absl/strings/str_format.h"
#include "client/cpp/private_daemon.h"
#include "core/base/text.h"
#include "tests/bench/bench.h"
#include "tests/bench/echo.h"
#include "tests/bench/native.h"

namespace gpugraph::bench {
namespace {

std::string FigureText(const Benchmark& benchmark, const Figure& figure) {
  const double ratio = figure.ours / figure.floor;
  const auto words = [&](double value) {
    return figure.unit == Figure::kBytes ? ByteSize(value) : TimeText(value * 1e3);
  };
  std::string text = absl::StrFormat("%.3fx  %s against %s (%s)", ratio, words(figure.ours),
                                     words(figure.floor), benchmark.against);
  if (benchmark.target != 0) {
    absl::StrAppend(&text, ratio <= benchmark.target ? ", within " : ", MISSES ", benchmark.target);
  }
  for (const auto& [name, value] : figure.details) absl::StrAppend(&text, ", ", name, " ", value);
  return text;
}

void RunAll(const std::vector<Benchmark>& benchmarks, bool json) {
  const auto daemon = client::PrivateDaemon::Start({"--quiet"}).value();
  const client::Client client = client::Client::Connect(daemon->address()).value();
  const v1::Device device = client.CreateContext().value().device();
  const unsigned cores = std::thread::hardware_concurrency();
  nlohmann::json report = {
      {"ratios", nlohmann::json::object()},
      {"hardware",
       {{"device", device.name()}, {"driver", device.driver_version()}, {"cores", cores}}}};
  std::ostream& progress = json ? std::cerr : std::cout;
  progress << device.id() << ": " << device.name() << " " << device.driver_version() << ", with "
           << Count(cores, "host core") << "\n";
  for (const Benchmark& benchmark : benchmarks) {
    progress << absl::StrFormat("%-28s", benchmark.name) << std::flush;
    if (const std::string obstacle = benchmark.obstacle(device); !obstacle.empty()) {
      report["skipped"][benchmark.name] = obstacle;
      progress << "skipped: " << obstacle << "\n";
      continue;
    }
    const Figure figure = benchmark.run(client, device);
    report["ratios"][benchmark.name] = figure.ours / figure.floor;
    nlohmann::json& raw = report["raw"][benchmark.name] = figure.details;
    const std::string unit = figure.unit == Figure::kBytes ? "bytes" : "us";
    raw["ours_" + unit] = figure.ours;
    raw["floor_" + unit] = figure.floor;
    progress << FigureText(benchmark, figure) << "\n";
  }
  if (json) std::cout << report.dump(2) << "\n";
}

int Main(std::set<std::string> words) {
  const bool json = words.erase("--json") != 0;
  std::vector<Benchmark> benchmarks;
  for (const auto list :
       {LaunchBenchmarks, PollingBenchmarks, SizeBenchmarks, ContextBenchmarks, BufferBenchmarks,
        RecorderBenchmarks, CapsuleBenchmarks, AnalysisBenchmarks, GrowthBenchmarks,
        FleetBenchmarks, ProgramBenchmarks, SiegeBenchmarks}) {
    std::ranges::copy(list(), std::back_inserter(benchmarks));
  }
  std::string names;
  for (const Benchmark& benchmark : benchmarks) absl::StrAppend(&names, " ", benchmark.name);
  if (!words.empty()) {
    std::erase_if(benchmarks, [&](const Benchmark& one) { return words.erase(one.name) == 0; });
  }
  if (!words.empty()) {
    std::cerr << "usage: gpugraph-bench [--json] [NAME...]\nnames:" << names << "\n";
    return 2;
  }
  RunAll(benchmarks, json);
  return 0;
}

}  // namespace
}  // namespace gpugraph::bench

int main(int argc, char** argv) {
  // As in the daemon, so that the floor is not slower than it need be.
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == gpugraph::bench::kServeEcho) {
    return gpugraph::bench::ServeEcho(words[1], words[2]);
  }
  try {
    if (words.size() == 3 && words[0] == gpugraph::bench::kRunNative) {
      return gpugraph::bench::RunNative(words[1], words[2]);
    }
    if (words.size() == 3 && words[0] == gpugraph::bench::kRunReaders) {
      return gpugraph::bench::RunReaders(words[1], words[2]);
    }
    if (words.size() == 3 && words[0] == gpugraph::bench::kRunBesiegers) {
      return gpugraph::bench::RunBesiegers(words[1], words[2]);
    }
    return gpugraph::bench::Main({words.begin(), words.end()});
  } catch (const std::exception& error) {
    std::cerr << "gpugraph-bench: " << error.what() << "\n";
    return 1;
  }
}
