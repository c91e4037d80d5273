// The floor of work on a GPU: the driver API in this process.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>

#include "gpugraph/v1/device.pb.h"

namespace gpugraph::bench {

// Does nothing, like the kernel of the graphs that it is compared with.
inline constexpr char kIdlePtx[] = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry idle(.param .u32 value) { ret; })";

// `width` chains of that kernel, side by side.
class NativeChain {
 public:
  NativeChain(const v1::Device& device, int nodes, int width = 1);
  NativeChain(const NativeChain&) = delete;
  ~NativeChain();

  void Instantiate();
  // It instantiates if it must, and waits.
  void Launch(uint32_t repeat = 1);
  void DumpVerbosely(const std::string& path);

 private:
  void* graph_ = nullptr;
  void* instance_ = nullptr;
};

// The microseconds that it takes to read a file into new device memory.
double CopyToDevice(const v1::Device& device, const std::string& path);

// In a file that several processes of native launches map, and so does the one that watches them.
struct NativeTally {
  std::atomic<uint64_t> ready;
  std::atomic<uint64_t> launches;
  // What the last of them took for cuInit and a context.
  std::atomic<double> open_us;
};

NativeTally& MapTally(const std::string& path);

inline constexpr char kRunNative[] = "--run-native";

// The main of such a process, which launches one node until its parent kills it or ends.
int RunNative(const std::string& uuid, const std::string& tally_path);

}  // namespace gpugraph::bench
