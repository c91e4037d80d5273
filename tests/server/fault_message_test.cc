#include "server/contexts/workspace/fault_message.h"

#include "absl/strings/match.h"
#include "core/snapshot/summary.h"
#include "tests/core/analysis/graphs.h"

namespace gpugraph::test {
namespace {

FailedLaunch FailedOnGpu(const std::string& conditions, const std::string& nodes) {
  const std::string yaml =
      absl::StrCat("edges: explicit\nconditions: [", conditions, "]\nnodes: [", nodes, "]");
  return {.graph = "g", .summary = Summarize(PlanText(yaml)), .device = v1::DEVICE_KIND_CUDA};
}

absl::Status KernelFaultOf(const std::string& cuda_error) {
  return With(With(absl::AbortedError("bad"), Detail::kReason, kKernelFault), Detail::kCudaError,
              cuda_error);
}

bool BlamesTheDriver(const absl::Status& failure, const FailedLaunch& launch) {
  return absl::StrContains(FaultMessage(failure, launch), "suspect the driver");
}

TEST(FaultMessages, SuspectTheDriverOnlyWhereItsFaultWouldLookTheSame) {
  const absl::Status failed = KernelFaultOf("CUDA_ERROR_LAUNCH_FAILED");
  const absl::Status hung = With(absl::AbortedError(""), Detail::kReason, kLaunchTimeout);
  const std::string branch = "{name: a, if: {condition: c, then: []}}, ";
  const FailedLaunch exposed = FailedOnGpu("{name: c}", branch + "{name: b, empty: {}}");
  EXPECT_TRUE(BlamesTheDriver(failed, exposed));
  EXPECT_TRUE(BlamesTheDriver(hung, exposed));
  EXPECT_FALSE(BlamesTheDriver(KernelFaultOf("CUDA_ERROR_ILLEGAL_ADDRESS"), exposed));

  const FailedLaunch chain = FailedOnGpu("{name: c}", branch + "{name: b, empty: {}, after: [a]}");
  EXPECT_TRUE(BlamesTheDriver(failed, chain));
  EXPECT_FALSE(BlamesTheDriver(hung, chain));

  FailedLaunch trailed = exposed;
  trailed.node = "b";
  FailedLaunch on_cpu = exposed;
  on_cpu.device = v1::DEVICE_KIND_CPU;
  for (const FailedLaunch& launch :
       {trailed, on_cpu, FailedOnGpu("", "{name: a, empty: {}}, {name: b, empty: {}}")}) {
    EXPECT_FALSE(BlamesTheDriver(failed, launch)) << FaultMessage(failed, launch);
    EXPECT_FALSE(BlamesTheDriver(hung, launch)) << FaultMessage(hung, launch);
  }
}

}  // namespace
}  // namespace gpugraph::test
