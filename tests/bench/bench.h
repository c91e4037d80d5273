// What the benchmarks share. Each figure is a ratio of medians, with its floor measured in turns.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "client/cpp/client.h"

namespace gpugraph::bench {

struct Figure {
  double ours = 0;
  double floor = 0;
  // Other measurements that explain it.
  std::map<std::string, double> details;
  enum Unit : uint8_t { kMicroseconds, kBytes } unit = kMicroseconds;
};

struct Benchmark {
  std::string name;
  std::string against;
  // The most that the ratio should be. 0 if it has no target.
  double target = 0;
  // Why it cannot run on a host with this best device, or "".
  std::function<std::string(const v1::Device&)> obstacle;
  // It throws if a call fails.
  std::function<Figure(const client::Client&, const v1::Device&)> run;
};

std::vector<Benchmark> LaunchBenchmarks();
std::vector<Benchmark> PollingBenchmarks();
std::vector<Benchmark> ContextBenchmarks();
std::vector<Benchmark> SizeBenchmarks();
std::vector<Benchmark> GrowthBenchmarks();
std::vector<Benchmark> BufferBenchmarks();
std::vector<Benchmark> RecorderBenchmarks();
std::vector<Benchmark> CapsuleBenchmarks();
std::vector<Benchmark> AnalysisBenchmarks();
std::vector<Benchmark> FleetBenchmarks();
std::vector<Benchmark> ProgramBenchmarks();
std::vector<Benchmark> SiegeBenchmarks();

// With this flag the program is the readers of PollingBenchmarks.
inline constexpr char kRunReaders[] = "--run-readers";
int RunReaders(const std::string& address, const std::string& graph);

// And with this one, the other clients of SiegeBenchmarks.
inline constexpr char kRunBesiegers[] = "--run-besiegers";
int RunBesiegers(const std::string& address, const std::string& url);

std::string NeedsGpu(const v1::Device& device);
std::string NeedsTorch(const v1::Device& device);
inline std::string NeedsNothing(const v1::Device& /*device*/) { return ""; }

// What a sample program prints that one replay took. `words` are a command of gpugraph and its
// flags, or none for a run alone.
double ReplayMicroseconds(const std::string& script, const std::string& name,
                          const std::vector<std::string>& words);

double Microseconds(const std::function<void()>& work);
// The value that this share of them does not exceed.
double Quantile(std::vector<double> values, double share);
// The median of what each of `sides` returns, called in turn.
std::vector<double> MediansOf(int rounds, const std::vector<std::function<double()>>& sides);
// The median microseconds of each of `sides`, which take turns in blocks of `block` calls.
std::vector<double> Medians(int rounds, int block, const std::vector<std::function<void()>>& sides);

void Must(const absl::Status& status);

}  // namespace gpugraph::bench
