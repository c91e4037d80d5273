// gpugraph-fuzz: libFuzzer on one of the targets. docs/testing.md is its manual.
#include <cstdlib>
#include <filesystem>
#include <iostream>

#include "absl/strings/str_cat.h"
#include "core/base/file.h"
#include "tests/fuzz/targets/targets.h"

namespace {

const gpugraph::test::FuzzTarget* the_target = nullptr;

[[noreturn]] void ExitWithUsage() {
  std::cerr << "usage: gpugraph-fuzz TARGET FOLDER|FILE [-FLAG=VALUE...]\nTARGET is one of:";
  for (const auto& [name, target] : gpugraph::test::AllFuzzTargets()) std::cerr << " " << name;
  std::cerr << "\n";
  std::exit(2);
}

}  // namespace

extern "C" {

// Recording where each block was allocated takes much of the time.
const char* __asan_default_options() { return "malloc_context_size=2"; }

size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

// It takes the target's name off the arguments, and seeds a corpus that does not exist yet.
int LLVMFuzzerInitialize(int* count, char*** arguments) {
  char** const words = *arguments;
  const auto& targets = gpugraph::test::AllFuzzTargets();
  if (*count < 3 || !targets.contains(words[1])) ExitWithUsage();
  the_target = &targets.at(words[1]);
  if (const std::filesystem::path corpus = words[2]; !std::filesystem::exists(corpus)) {
    std::filesystem::create_directories(corpus);
    for (int number = 0; const std::string& seed : the_target->seeds()) {
      gpugraph::WriteFile(corpus / absl::StrCat("seed", ++number), seed).IgnoreError();
    }
  }
  words[1] = words[0];
  ++*arguments;
  --*count;
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  the_target->accepts({reinterpret_cast<const char*>(data), size});
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size, unsigned seed) {
  if (the_target->mutate != nullptr && seed % 4 != 0) {
    std::mt19937_64 random(seed);
    const std::string mutant = the_target->mutate({reinterpret_cast<char*>(data), size}, random);
    if (mutant.size() <= max_size) return mutant.copy(reinterpret_cast<char*>(data), max_size);
  }
  return LLVMFuzzerMutate(data, size, max_size);
}
}
