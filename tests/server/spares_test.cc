// Workers that are kept ready.
#include "server/devices/spares.h"

#include <set>

#include "server/contexts/context.h"
#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {
namespace {

TEST(SpareWorkers, AreReplacedWhenTakenAndHaveOpenedTheirDevice) {
  DeviceTallies tallies;
  Devices devices(tallies, {});
  ASSERT_OK_AND_ASSIGN(const v1::Device device, devices.Find("auto"));
  Spares spares(devices, 1, OpenRequest({}, Limits()));
  std::unique_ptr<WorkerProcess> taken[2];
  for (auto& worker : taken) {
    ASSERT_TRUE(Eventually([&] { return (worker = spares.Take(device)) != nullptr; }));
  }
  EXPECT_NE(taken[0]->pid(), taken[1]->pid());
  internal::WorkerRequest request;
  request.set_get_usage(false);
  internal::WorkerReply reply;
  ASSERT_OK(taken[0]->channel().Send(request));
  ASSERT_EQ(taken[0]->channel().Await(), Channel::Outcome::kArrived);
  ASSERT_OK(taken[0]->channel().Receive(reply));
  EXPECT_TRUE(reply.has_usage());
}

TEST(SpareWorkers, ServeContextsOneEachAndEndWithTheDaemon) {
  const Daemon daemon({"--spare-contexts=2"});
  std::vector<client::Context> contexts;
  std::set<pid_t> workers;
  for (int i = 0; i < 4; ++i) {
    const client::Context& context = contexts.emplace_back(daemon.client->CreateContext().value());
    ASSERT_OK(context.CreateGraph(Yaml("nodes: [{name: idle, empty: {}}]"))->Launch());
    workers.insert(context.Info()->worker_pid());
  }
  EXPECT_EQ(workers.size(), 4);
  EXPECT_OK(daemon.process->Stop());
  for (const pid_t worker : workers) EXPECT_FALSE(IsRunning(worker));
}

}  // namespace
}  // namespace gpugraph::test
