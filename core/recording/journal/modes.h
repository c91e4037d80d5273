// How `gpugraph record` tells the probe, through the environment, where it is and what to do.
#pragma once

#include <cstdint>
#include <cstdio>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"

namespace gpugraph::recorder {

inline constexpr char kSettingsVariable[] = "GPUGRAPH_RECORDER";

struct Modes {
  bool accesses = false;
  bool pools = false;
  bool trail = false;
  // How many launches of each instance to time.
  uint32_t profile = 0;
};

struct Settings {
  // The number in the name of the collector's socket.
  uint64_t collector = 0;
  Modes modes;
};

inline std::string SettingsText(const Settings& settings) {
  const Modes& modes = settings.modes;
  return absl::StrCat(settings.collector, " ", modes.accesses, " ", modes.pools, " ", modes.trail,
                      " ", modes.profile);
}

inline std::optional<Settings> ParseSettings(const char* text) {
  unsigned long long collector = 0;
  unsigned on[4] = {};
  if (text == nullptr ||
      std::sscanf(text, "%llu %u %u %u %u", &collector, on, on + 1, on + 2, on + 3) != 5) {
    return std::nullopt;
  }
  return Settings{collector, {on[0] != 0, on[1] != 0, on[2] != 0, on[3]}};
}

}  // namespace gpugraph::recorder
