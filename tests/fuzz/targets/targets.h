// The code that takes untrusted input, in the form that a fuzzer calls.
#pragma once

#include <map>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace gpugraph::test {

struct FuzzTarget {
  // Whether the input is valid. It aborts if a promise of promises.h is broken.
  bool (*accepts)(absl::string_view input);
  std::vector<std::string> (*seeds)();
  // A change that keeps the input's syntax. Null where changing bytes does as well.
  std::string (*mutate)(absl::string_view input, std::mt19937_64& random) = nullptr;
};

// Each is defined in the file of its name.
FuzzTarget CapsuleTarget();
FuzzTarget DotDumpTarget();
FuzzTarget GraphFileTarget();
FuzzTarget RecordingTarget();
FuzzTarget RequestsTarget();

inline const std::map<std::string, FuzzTarget>& AllFuzzTargets() {
  static const std::map<std::string, FuzzTarget> targets = {{"capsule", CapsuleTarget()},
                                                            {"dot_dump", DotDumpTarget()},
                                                            {"graph_file", GraphFileTarget()},
                                                            {"recording", RecordingTarget()},
                                                            {"requests", RequestsTarget()}};
  return targets;
}

}  // namespace gpugraph::test
