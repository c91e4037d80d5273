// The limits on modules, from the daemon's flags down to the compiler and the driver.
#include "tests/server/safeguards/fake_gpus.h"

namespace gpugraph::test {
namespace {

using enum absl::StatusCode;

class ModuleLimit : public OnFakeGpus {};

TEST_F(ModuleLimit, OnTheirNumber) {
  const Daemon daemon = Start("loading", {"--max-modules=1"});
  ASSERT_OK_AND_ASSIGN(const client::Context context, daemon.client->CreateContext());
  ASSERT_OK_AND_ASSIGN(const auto first, context.CreateModule(client::PtxModule("a", "fine")));
  EXPECT_THAT(context.CreateModule(client::PtxModule("b", "fine")),
              FailsWith(kResourceExhausted, "(--max-modules)"));
}

TEST_F(ModuleLimit, SourcePastItLeavesTheContextWorking) {
  const Daemon daemon = Start("loading", {"--max-compile-time=1ms"});
  ASSERT_OK_AND_ASSIGN(const client::Context context, daemon.client->CreateContext());
  if (std::ranges::count(context.device().capabilities().features(), v1::FEATURE_SOURCE_MODULES) ==
      0) {
    GTEST_SKIP() << "It needs NVRTC.";
  }
  EXPECT_THAT(context.CreateModule(client::SourceModule("m", "#include <cuda/std/tuple>")),
              FailsWith(kResourceExhausted, "1ms (--max-compile-time)"));
  EXPECT_EQ(context.Info()->state(), v1::CONTEXT_STATE_READY);
}

TEST_F(ModuleLimit, PtxIsNoWayAroundTheCompilers) {
  for (const auto& [ptx, flag, value] : {std::tuple("endless", "--max-compile-time", "100ms"),
                                         std::tuple("greedy", "--max-compile-memory", "256MiB")}) {
    const Daemon daemon = Start("loading", {flag, value});
    ASSERT_OK_AND_ASSIGN(const client::Context context, daemon.client->CreateContext());
    const pid_t worker = context.Info()->worker_pid();
    EXPECT_THAT(context.CreateModule(client::PtxModule("m", ptx)),
                FailsWith(kResourceExhausted, flag));
    EXPECT_TRUE(Eventually([&] { return !IsRunning(worker); }));
  }
}

}  // namespace
}  // namespace gpugraph::test
