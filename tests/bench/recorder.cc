// What `gpugraph record` costs PyTorch programs, by the times that they print themselves.
#include <fstream>

#include "tests/bench/bench.h"
#include "tests/bench/process.h"
#include "tests/support/paths.h"

namespace gpugraph::bench {
namespace {

std::string NeedsTorch(const v1::Device& device) {
  if (!NeedsGpu(device).empty()) return NeedsGpu(device);
  constexpr char kFindsAll[] =
      "import importlib.util as u; exit(not all(map(u.find_spec, ['torchvision', "
      "'transformers'])))";
  const bool found = Wait(Start({"env", "python3", "-c", kFindsAll})).succeeded;
  return found ? "" : "it needs PyTorch, torchvision and transformers";
}

// `flags` is absent for a run without the recorder.
std::function<double()> Timed(const std::string& script, const std::string& name,
                              const std::optional<std::vector<std::string>>& flags) {
  return [=] {
    const test::TempDir folder;
    std::vector<std::string> command = {"python3", "-B", test::DataPath("programs/" + script),
                                        name};
    if (flags) {
      command.insert(command.begin(), "--");
      command.insert(command.begin(), flags->begin(), flags->end());
      command.insert(command.begin(),
                     {test::ProgramPath("gpugraph"), "record", "-o", folder.path() / "r"});
    }
    const std::string output = folder.path() / "output";
    Wait(Start(command, output));
    std::string word;
    double microseconds = 0;
    if (!(std::ifstream(output) >> word >> microseconds))
      Must(absl::InternalError(name + " failed."));
    return microseconds;
  };
}

Benchmark Recorded(const std::string& script, const std::string& name, double target, int rounds) {
  return {"record_" + name, "no recorder", target, NeedsTorch, [=](const auto&, const auto&) {
            const std::vector<double> times =
                MediansOf(rounds, {Timed(script, name, std::vector<std::string>()),
                                   Timed(script, name, std::nullopt)});
            return Figure{times[0], times[1]};
          }};
}

Benchmark EachMode(const std::string& script, const std::string& name) {
  return {"record_modes_" + name, "no recorder; ours is --accesses", 0, NeedsTorch,
          [=](const auto&, const auto&) {
            Figure figure{Timed(script, name, {{"--accesses"}})(),
                          Timed(script, name, std::nullopt)()};
            for (const std::string mode : {"pools", "trail", "profile=1"}) {
              figure.details[mode.substr(0, mode.find('=')) + "_ratio"] =
                  Timed(script, name, {{"--" + mode}})() / figure.floor;
            }
            return figure;
          }};
}

}  // namespace

std::vector<Benchmark> RecorderBenchmarks() {
  return {Recorded("programs.py", "resnet50", 1.01, 3),
          Recorded("programs.py", "llama_decode", 1.01, 3),
          Recorded("more_programs.py", "eager", 1.05, 3), EachMode("programs.py", "resnet50"),
          EachMode("more_programs.py", "eager")};
}

}  // namespace gpugraph::bench
