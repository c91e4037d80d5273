// How the collector tells the probe, through the environment, where it is and what to do.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>

namespace gpugraph::recorder {

inline constexpr char kSettingsVariable[] = "GPUGRAPH_RECORDER";

struct Modes {
  bool accesses = false;
  // Whether a block of a pool gets a native stack where there is no Python. That is slow.
  bool pools = false;
  bool trail = false;
  // How many launches of each instance to time.
  uint32_t profile = 0;
  // Whether work outside graphs, and all that orders work, is in the journal too.
  bool eager = false;
  // Whether kernels stay patched throughout, so that the kernel and the address of any fault are
  // seen.
  bool thorough = false;
  // How many launches of each instance to let pass before `profile`.
  uint32_t profile_skip = 0;
  // Whether the collector may ask for launches to be timed while the program runs.
  bool profile_on_demand = false;
  // Which launch of each instance to hold for a capsule, from 1. 0 for none.
  uint32_t capsule_launch = 0;

  bool MayTime() const { return profile > 0 || profile_on_demand; }
  // Whether the program runs at another pace than it does alone.
  bool Instrumented() const { return accesses || pools || trail || eager || capsule_launch != 0; }
  auto Fields() {
    return std::tie(accesses, pools, trail, profile, eager, thorough, profile_skip,
                    profile_on_demand, capsule_launch);
  }
};

struct Settings {
  // The number in the name of the collector's socket.
  uint64_t collector = 0;
  Modes modes;

  auto Fields() { return std::tie(collector, modes); }
};

std::string SettingsText(Settings settings);
// Nothing for null.
std::optional<Settings> ParseSettings(const char* text);

}  // namespace gpugraph::recorder
