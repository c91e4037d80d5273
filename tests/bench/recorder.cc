// What `record` and `diagnose` cost PyTorch programs, by the times that they print themselves.
#include <fstream>

#include "tests/bench/bench.h"
#include "tests/bench/process.h"
#include "tests/support/paths.h"

namespace gpugraph::bench {

std::string NeedsTorch(const v1::Device& device) {
  if (!NeedsGpu(device).empty()) return NeedsGpu(device);
  constexpr char kFindsAll[] =
      "import importlib.util as u; exit(not all(map(u.find_spec, ['torchvision', "
      "'transformers'])))";
  const bool found = Wait(Start({"env", "python3", "-c", kFindsAll})).succeeded;
  return found ? "" : "it needs PyTorch, torchvision and transformers";
}

double ReplayMicroseconds(const std::string& script, const std::string& name,
                          const std::vector<std::string>& words) {
  const test::TempDir folder;
  std::vector<std::string> command = {"python3", test::DataPath("programs/" + script), name};
  if (!words.empty()) {
    command.insert(command.begin(), {"-o", folder.path() / "r", "--"});
    command.insert(command.begin(), words.begin(), words.end());
    command.insert(command.begin(), test::ProgramPath("gpugraph"));
  }
  const std::string output = folder.path() / "output";
  Wait(Start(command, output));
  std::string word;
  double microseconds = 0;
  if (!(std::ifstream(output) >> word >> microseconds))
    Must(absl::InternalError(name + " failed."));
  return microseconds;
}

namespace {

std::function<double()> Timed(const std::string& script, const std::string& name,
                              const std::vector<std::string>& words) {
  return [=] { return ReplayMicroseconds(script, name, words); };
}

Benchmark Under(const std::string& command, const std::string& script, const std::string& name,
                double target, int rounds) {
  return {command + "_" + name, "no recorder", target, NeedsTorch, [=](const auto&, const auto&) {
            const std::vector<double> times =
                MediansOf(rounds, {Timed(script, name, {command}), Timed(script, name, {})});
            return Figure{times[0], times[1]};
          }};
}

// The host's time varies by a quarter between processes, and only ever upwards.
Benchmark Eager() {
  return {"record_eager", "no recorder; the fastest of 7", 1.05, NeedsTorch,
          [](const auto&, const auto&) {
            std::vector<double> recorded;
            std::vector<double> alone;
            for (int round = 0; round < 7; ++round) {
              recorded.push_back(Timed("more_programs.py", "eager", {"record"})());
              alone.push_back(Timed("more_programs.py", "eager", {})());
            }
            return Figure{std::ranges::min(recorded),
                          std::ranges::min(alone),
                          {{"ratio_of_medians", Quantile(recorded, 0.5) / Quantile(alone, 0.5)}}};
          }};
}

Benchmark EachMode(const std::string& script, const std::string& name) {
  return {"record_modes_" + name, "no recorder; ours is --accesses", 0, NeedsTorch,
          [=](const auto&, const auto&) {
            Figure figure{Timed(script, name, {"record", "--accesses"})(),
                          Timed(script, name, {})()};
            for (const std::string mode : {"trail", "profile=1"}) {
              figure.details[mode.substr(0, mode.find('=')) + "_ratio"] =
                  Timed(script, name, {"record", "--" + mode})() / figure.floor;
            }
            figure.details["diagnose_ratio"] = Timed(script, name, {"diagnose"})() / figure.floor;
            return figure;
          }};
}

std::filesystem::path StandIn() { return test::ProgramPath("../share/stand_in/stand_in_program"); }

// A server that allocates, launches and waits for each request, on the stand-in for the driver.
double PeakBytesOfDiagnose(int launches) {
  const test::TempDir folder;
  const Exit exit =
      Wait(Start({test::ProgramPath("gpugraph"), "diagnose", "-o", folder.path() / "r", "--",
                  StandIn(), "launches", std::to_string(launches)}));
  if (!exit.succeeded) Must(absl::InternalError("diagnose failed."));
  return exit.peak_mib * (1 << 20);
}

Benchmark CollectorMemory() {
  return {
      "collector_memory_1000000", "100,000 launches", 1.1,
      [](const auto&) -> std::string { return exists(StandIn()) ? "" : "it needs the recorder"; },
      [](const auto&, const auto&) {
        return Figure{
            PeakBytesOfDiagnose(1'000'000), PeakBytesOfDiagnose(100'000), {}, Figure::kBytes};
      }};
}

}  // namespace

std::vector<Benchmark> RecorderBenchmarks() {
  return {Under("record", "programs.py", "resnet50", 1.01, 3),
          Under("record", "programs.py", "llama_decode", 1.01, 3),
          Eager(),
          Under("diagnose", "models.py", "llama_1b", 4, 1),
          Under("diagnose", "models.py", "gpt_train", 10, 1),
          EachMode("programs.py", "resnet50"),
          EachMode("more_programs.py", "eager"),
          CollectorMemory()};
}

}  // namespace gpugraph::bench
