// Naming a fleet's hosts, and asking them.
#include "core/remote/fleet.h"

#include "absl/synchronization/notification.h"
#include "tests/support/daemon/daemon.h"
#include "tests/support/paths.h"

namespace gpugraph::client {
namespace {

using test::FailsWith;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr absl::Duration kPatience = absl::Minutes(1);

absl::StatusOr<std::vector<std::string>> HostsIn(const std::string& text) {
  return ReadHostsFile(test::TempDir().Write("hosts", text));
}

template <typename Entry>
std::vector<std::string> ServersOf(const std::vector<Entry>& entries) {
  std::vector<std::string> servers;
  servers.reserve(entries.size());
  for (const Entry& entry : entries) servers.push_back(entry.server);
  return servers;
}

TEST(HostsFile, TakesCommentsBlankLinesCrlfAndAByteOrderMark) {
  ASSERT_OK_AND_ASSIGN(const auto hosts, HostsIn("\xEF\xBB\xBF"
                                                 "a:1\r\n\r\n# rack 2\r\n\t[::1]:2  # spare\r\n"
                                                 "unix:/run/g.sock\ndns:gpus:3"));
  EXPECT_THAT(hosts, ElementsAre("a:1", "[::1]:2", "unix:/run/g.sock", "dns:gpus:3"));
}

TEST(HostsFile, SaysWhatIsWrongAndWhere) {
  constexpr auto kInvalid = absl::StatusCode::kInvalidArgument;
  EXPECT_THAT(HostsIn("a:1\n\nb\n"), FailsWith(kInvalid, "hosts:3: `b` is not an address"));
  EXPECT_THAT(HostsIn("a:1 b:2"), FailsWith(kInvalid, "hosts:1: "));
  EXPECT_THAT(HostsIn("# none\n"), FailsWith(kInvalid, "names no host"));
  EXPECT_THAT(HostsIn(std::string("a\0:\0", 4)), FailsWith(kInvalid, "not UTF-8"));
}

TEST(HostsFile, ALoneCarriageReturnEndsALineAndItsComment) {
  ASSERT_OK_AND_ASSIGN(const auto hosts, HostsIn("a:1 # first\runix:/b\rc:3\r"));
  EXPECT_THAT(hosts, ElementsAre("a:1", "unix:/b", "c:3"));
}

TEST(DnsNames, AreToldFromAHostThatIsCalledDns) {
  EXPECT_FALSE(AsDnsName("dns:7411"));
  EXPECT_EQ(AsDnsName("dns:///gpus.svc:7411")->name, "gpus.svc");
  EXPECT_FALSE(Fleet::Of({"dns:gpus.svc"}).ok());
  EXPECT_THAT(SystemResolver("127.0.0.1").value(), ElementsAre("127.0.0.1"));
}

TEST(Fleets, ANameStandsForAllItsAddressesAndADaemonCountsOnce) {
  const test::Daemon first({"--listen", "127.0.1.2:0"});
  const std::string address = first.process->addresses()[1];
  const std::string port = address.substr(address.rfind(':'));
  const test::Daemon second({"--listen", "127.0.1.3" + port, "--listen", "127.0.1.4" + port});
  const Resolver resolver = [](const std::string& name) {
    EXPECT_EQ(name, "gpus");
    return std::vector<std::string>{"127.0.1.5", "127.0.1.4", "127.0.1.3", "127.0.1.2"};
  };
  ASSERT_OK_AND_ASSIGN(const Fleet fleet, Fleet::Of({"dns:gpus" + port, first.process->address()},
                                                    {kPatience, resolver}));
  const Answers<v1::ListDevicesResponse> devices = fleet.ListDevices();
  EXPECT_THAT(ServersOf(devices.answers), ElementsAre(address, "127.0.1.3" + port));
  EXPECT_THAT(ServersOf(devices.unreachable), ElementsAre("127.0.1.5" + port));
  EXPECT_EQ(ServersOf(fleet.SelectDevice({}).answers), ServersOf(devices.answers));
  EXPECT_EQ(ServersOf(fleet.List().answers), ServersOf(devices.answers));
}

TEST(Fleets, ANameThatFailsOrHangsCostsOnlyItself) {
  ASSERT_OK(test::SharedDaemon().ListDevices());
  const auto release = std::make_shared<absl::Notification>();
  const Resolver resolver = [release](const std::string& name) {
    if (name == "slow") release->WaitForNotification();
    return absl::UnavailableError("no such name");
  };
  ASSERT_OK_AND_ASSIGN(const Fleet fleet,
                       Fleet::Of({"dns:slow:1", "dns:absent:1", test::SharedDaemon().address()},
                                 {absl::Seconds(6), resolver}));
  const Answers<v1::ListDevicesResponse> devices = fleet.ListDevices();
  release->Notify();
  EXPECT_EQ(devices.answers.size(), 1);
  ASSERT_THAT(ServersOf(devices.unreachable), ElementsAre("dns:slow:1", "dns:absent:1"));
  EXPECT_THAT(devices.unreachable[0].message, HasSubstr("did not answer"));
  EXPECT_THAT(devices.unreachable[1].message, HasSubstr("`absent`: no such name"));
}

TEST(Fleets, ListsEveryPageAndTakesAMissingContextAsEmpty) {
  const test::Daemon daemon;
  ASSERT_OK_AND_ASSIGN(const Context context, daemon.client->CreateContext({.device = "cpu"}));
  for (const char* name : {"a", "b", "c"}) {
    context.CreateGraph(GraphBuilder(name).Add(Empty("n"))).value().Release();
  }
  ASSERT_OK_AND_ASSIGN(const Fleet fleet, Fleet::Of({daemon.client->address()}, {kPatience}));
  v1::ListGraphsRequest request;
  request.set_page_size(1);
  EXPECT_EQ(fleet.List(request).answers.at(0).reply.graphs.size(), 3);
  request.set_parent("contexts/absent");
  EXPECT_EQ(fleet.List(request).answers.at(0).reply.graphs.size(), 0);
  request.set_parent("not/a/context");
  EXPECT_TRUE(absl::IsInvalidArgument(fleet.List(request).refusal));
}

TEST(Watching, GivesWhatMatchesThenChangesUntilItIsCancelled) {
  const test::Daemon daemon;
  ASSERT_OK_AND_ASSIGN(const Context context, daemon.client->CreateContext({.device = "cpu"}));
  v1::GraphFilter filter;
  filter.set_name_contains("wanted");
  GraphWatch watch = daemon.client->WatchGraphs("", filter);
  EXPECT_EQ(watch.Next().value().graphs_size(), 0);

  context.CreateGraph(GraphBuilder("other").Add(Empty("n"))).value().Release();
  ASSERT_OK_AND_ASSIGN(Graph graph, context.CreateGraph(GraphBuilder("wanted").Add(Empty("n"))));
  const std::string name = graph.name();
  ASSERT_OK_AND_ASSIGN(const v1::WatchGraphsResponse update, watch.Next());
  ASSERT_EQ(update.graphs_size(), 1);
  EXPECT_EQ(update.graphs(0).name(), name);
  ASSERT_OK(graph.Delete());
  EXPECT_THAT(watch.Next().value().removed(), ElementsAre(name));

  watch.Cancel();
  EXPECT_TRUE(absl::IsCancelled(watch.Next().status()));
  EXPECT_TRUE(absl::IsCancelled(watch.Next().status()));
}

}  // namespace
}  // namespace gpugraph::client
