#include "core/selection/selection.h"

#include "core/device/cpu/cpu_device.h"
#include "tests/support/status.h"
#include "tests/support/text_proto.h"

namespace gpugraph::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

v1::ListDevicesResponse Host() {
  auto host = Parse<v1::ListDevicesResponse>(R"(
      devices { id: "cuda:0" kind: DEVICE_KIND_CUDA uuid: "GPU-ab12"
                status { free_memory_bytes: 20 }
                capabilities { compute_capability { major: 8 minor: 6 } total_memory_bytes: 24
                               multiprocessors: 82 warp_size: 32 max_threads_per_block: 1024
                               maps_host_memory: true integrated: true } }
      devices { id: "cuda:1" kind: DEVICE_KIND_CUDA uuid: "MIG-ab34"
                capabilities { compute_capability { major: 9 } total_memory_bytes: 80
                               multiprocessors: 16 warp_size: 32 max_threads_per_block: 1024
                               features: FEATURE_CLUSTERS } })");
  *host.add_devices() = cpu::Describe();
  return host;
}

std::vector<std::string> Matches(const std::string& requirements) {
  const auto selection = SelectDevices(Host(), Parse<v1::Requirements>(requirements));
  std::vector<std::string> ids;
  for (const v1::Device& device : selection.matches()) ids.push_back(device.id());
  return ids;
}

TEST(Selection, RanksAllWhenNothingIsRequired) {
  EXPECT_THAT(Matches(""), ElementsAre("cuda:1", "cuda:0", "cpu"));
}

TEST(Selection, ComparesComputeCapabilityAsAPair) {
  EXPECT_THAT(Matches("min_compute_capability { major: 8 minor: 6 }"),
              ElementsAre("cuda:1", "cuda:0"));
  EXPECT_THAT(Matches("min_compute_capability { major: 8 minor: 9 }"), ElementsAre("cuda:1"));
  EXPECT_THAT(Matches("min_compute_capability { major: 9 minor: 1 }"), IsEmpty());
}

TEST(Selection, EnforcesEachMinimumAndTheCpuDeviceMeetsNone) {
  EXPECT_THAT(Matches("min_threads_per_block: 1024"), ElementsAre("cuda:1", "cuda:0"));
  EXPECT_THAT(Matches("min_threads_per_block: 1025"), IsEmpty());
  EXPECT_THAT(Matches("min_multiprocessors: 17"), ElementsAre("cuda:0"));
  EXPECT_THAT(Matches("min_total_memory_bytes: 25"), ElementsAre("cuda:1"));
  EXPECT_THAT(Matches("min_warp_size: 33"), IsEmpty());
  EXPECT_THAT(Matches("must_map_host_memory: true"), ElementsAre("cuda:0"));
  EXPECT_THAT(Matches("must_be_integrated: true"), ElementsAre("cuda:0"));
  EXPECT_THAT(Matches("min_free_memory_bytes: 20"), ElementsAre("cuda:0"));
  EXPECT_THAT(Matches("features: FEATURE_CLUSTERS"), ElementsAre("cuda:1"));
}

TEST(Selection, SaysWhatEachRejectedDeviceMissed) {
  const auto selection =
      SelectDevices(Host(), Parse<v1::Requirements>("min_compute_capability { major: 9 }"));
  ASSERT_EQ(selection.rejections_size(), 2);
  EXPECT_EQ(selection.rejections(0).missed(0).requirement(), "min_compute_capability");
  EXPECT_EQ(selection.rejections(0).missed(0).message(),
            "needs compute capability 9.0, but has 8.6");
}

TEST(FindDevice, TakesAnIdOrTheUniqueStartOfAUuid) {
  EXPECT_EQ(FindDevice(Host(), "auto")->id(), "cuda:1");
  EXPECT_EQ(FindDevice(Host(), "CUDA:0")->id(), "cuda:0");
  EXPECT_EQ(FindDevice(Host(), "mig-AB3")->id(), "cuda:1");
  EXPECT_THAT(FindDevice(Host(), "cuda:2"),
              FailsWith(absl::StatusCode::kNotFound, "cuda:0, cuda:1"));
}

}  // namespace
}  // namespace gpugraph::test
