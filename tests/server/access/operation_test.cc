// The daemon as its operator sees it: the drain, the log and the config file.
#include <csignal>
#include <future>

#include "tests/server/access/site.h"
#include "tests/support/daemon/every_call.h"

namespace gpugraph::test {
namespace {

using enum absl::StatusCode;
using testing::HasSubstr;

class Draining : public Site {
 protected:
  // Sends SIGTERM during a launch that naps and then fills `x`.
  void TerminateDuringLaunch(const std::string& microseconds, const Flags& flags) {
    Start(Plain(flags));
    client_ = client::Client::Connect(daemon_->address()).value();
    context_ = client_->CreateContext({.device = "cpu"}).value();
    graph_ = context_
                 ->CreateGraph(Yaml(absl::StrCat(
                     "{buffers: [{name: x, type: f32, count: 1}], nodes: [{name: z, kernel: "
                     "{function: sleep, "
                     "args: [",
                     microseconds,
                     "]}}, {name: f, after: [z], kernel: {function: fill, args: [7, x]}}]}")))
                 .value();
    launch_ = std::async(std::launch::async, [this]() -> absl::StatusOr<std::vector<float>> {
      GG_RETURN_IF_ERROR(graph_->Launch({.timeout = absl::Hours(1)}).status());
      return context_->Read<float>("x");
    });
    ASSERT_TRUE(Eventually([&] { return graph_->Info()->instantiated(); }));
    kill(daemon_->pid(), SIGTERM);
  }

  void TearDown() override { EXPECT_OK(daemon_->Stop()); }

  std::optional<client::Client> client_;
  std::optional<client::Context> context_;
  std::optional<client::Graph> graph_;
  std::future<absl::StatusOr<std::vector<float>>> launch_;
};

TEST_F(Draining, LetsALaunchEndAndItsResultBeReadThenStopsByItself) {
  TerminateDuringLaunch("2e6", {"--drain-timeout", "1h"});
  ASSERT_OK_AND_ASSIGN(const std::vector<float> x, launch_.get());
  EXPECT_EQ(x, std::vector<float>{7});
  EXPECT_TRUE(Eventually([&] { return !IsRunning(daemon_->pid()); }));
}

TEST_F(Draining, TurnsNewWorkAwayUntilASecondSignal) {
  TerminateDuringLaunch("6e8", {"--drain-timeout", "1h"});
  ASSERT_TRUE(Logs({{"event", "draining"}}));
  EXPECT_THAT(client_->CreateContext(), FailsWith(kUnavailable, "stopping"));
  EXPECT_EQ(Http({}, "GET /readyz").status, 503);
  EXPECT_EQ(Http({}, "GET /healthz").status, 200);
  for (const std::string method : {"Check", "Watch"}) {
    const RawReply health =
        CallRaw(client_->connection().channel(), "/grpc.health.v1.Health/" + method, "");
    EXPECT_EQ(health.bytes, "\x08\x02") << method << " should say NOT_SERVING";
  }
  EXPECT_OK(graph_->Summary());
  kill(daemon_->pid(), SIGTERM);
  EXPECT_THAT(launch_.get(), FailsWith(kFailedPrecondition, "The daemon stopped."));
}

TEST_F(Draining, EndsAtItsTimeout) {
  TerminateDuringLaunch("6e8", {"--drain-timeout", "1s"});
  EXPECT_THAT(launch_.get(), FailsWith(kFailedPrecondition, "The daemon stopped."));
  EXPECT_TRUE(Logs({{"event", "drain_timed_out"}}));
}

using Logging = Site;

TEST_F(Logging, EachChangeSaysWhoMadeItAndNoReadIsLogged) {
  Start(Guarded());
  ASSERT_OK_AND_ASSIGN(const client::Client alice, Connect(WithToken("alice")));
  for (const SampleCall& call : EveryCall("cpu")) CallRaw(alice.connection().channel(), call);
  ASSERT_OK(daemon_->Stop());
  std::set<std::string> methods;
  for (const nlohmann::json& line : LogLines({{"event", "change"}})) {
    methods.insert(line.at("method").get<std::string>());
    EXPECT_EQ(line.at("caller"), "alice");
    EXPECT_THAT(line.value("resource", ""),
                testing::ContainsRegex("^(contexts/sample|archive/kept|programs/)"))
        << line;
  }
  EXPECT_THAT(methods,
              testing::UnorderedElementsAre(
                  "CreateContext", "RenewContext", "DeleteContext", "TrimGraphMemory",
                  "CreateBuffer", "WriteBuffer", "DeleteBuffer", "CreateModule", "DeleteModule",
                  "CreateGraph", "EditGraph", "CloneGraph", "DeleteGraph", "InstantiateGraph",
                  "LaunchGraph", "StreamLaunches", "ProfileGraph", "UploadSnapshot",
                  "SetLaunchCount", "DeleteSnapshot", "UploadProgram", "ProfileProgram",
                  "DeleteProgram", "LoadCapsule", "ResetCapsule", "ReplayCapsule", "StepCapsule"));
  EXPECT_TRUE(Logs(
      {{"method", "CreateBuffer"}, {"resource", "contexts/sample/buffers/b"}, {"code", "OK"}}));
  EXPECT_TRUE(
      Logs({{"event", "context_ended"}, {"owner", "alice"}, {"state", "CONTEXT_STATE_FAULTED"}}));
  EXPECT_THAT(LogText(), testing::Not(testing::ContainsRegex("secret-token|PRIVATE|__global__")));
}

TEST_F(Logging, LaunchesShareLinesButAllAreCounted) {
  Start(Guarded());
  ASSERT_OK_AND_ASSIGN(const auto context,
                       Connect(WithToken("bob"))->CreateContext({.device = "cpu"}));
  ASSERT_OK_AND_ASSIGN(const auto graph,
                       context.CreateGraph(Yaml("nodes: [{name: n, empty: {}}]")));
  client::LaunchStream stream = graph.StreamLaunches();
  for (int i = 0; i < 300; ++i) ASSERT_OK(i % 3 == 0 ? stream.Launch() : graph.Launch());
  ASSERT_OK(daemon_->Stop());
  for (const auto& [method, launches] : {std::pair("LaunchGraph", 200), {"StreamLaunches", 100}}) {
    const auto lines = LogLines(
        {{"method", method}, {"caller", "bob"}, {"resource", graph.name()}, {"code", "OK"}});
    int counted = 0;
    for (const nlohmann::json& line : lines) counted += line.at("count").get<int>();
    EXPECT_EQ(counted, launches);
    EXPECT_LT(lines.size(), launches);
  }
}

TEST_F(Logging, RefusalsAreLoggedWithoutTheirTokenAndNamesStayText) {
  Start(Guarded());
  Write("eve.token", TokenOf("eve"));
  EXPECT_FALSE(Connect(WithToken("eve")).ok());
  EXPECT_EQ(Http(WithToken("eve"), "GET /metrics").status, 401);
  const std::string name = "a\n{\"event\":\"stopping\"}\x1b[2J\u009b";
  EXPECT_FALSE(Connect(WithToken("bob"))->DeleteSnapshot(name).ok());
  EXPECT_TRUE(Logs({{"event", "refused"}, {"method", "ListContexts"}, {"caller", "anonymous"}}));
  EXPECT_TRUE(Logs({{"event", "refused"}, {"method", "HTTP"}, {"peer", "127.0.0.1"}}));
  EXPECT_TRUE(Logs({{"resource", name}}));
  EXPECT_THAT(LogText(), testing::Not(testing::ContainsRegex("secret-token|[^ -~\n]")));
}

using ConfigFile = Site;

TEST_F(ConfigFile, SetsFlagsAndTheCommandLineComesFirst) {
  const std::string config = Write(
      "gpugraphd.yaml", absl::StrCat("\xEF\xBB\xBF# ours\r\n\r\nidentities: ", Path("identities"),
                                     "\r\nstate-dir: ", Path("unused"),
                                     "\r\nallow-host: [a.example, b.example]\r\npeers: "
                                     "[]\r\ndrain-timeout: 1m\r\nquiet: yes\r\n"
                                     "insecure: false\r\n"));
  Start(Plain({"--config", config, "--state-dir", Path("state")}));
  EXPECT_EQ(Http({}, "GET /metrics").status, 401);
  EXPECT_EQ(Http(WithToken("rita"), "GET /metrics", {{"Host", "b.example"}}).status, 200);
  EXPECT_TRUE(std::filesystem::exists(Path("state")));
  EXPECT_FALSE(std::filesystem::exists(Path("unused")));
  ASSERT_OK(daemon_->Stop());
  EXPECT_EQ(LogText(), "");
}

TEST_F(ConfigFile, AMistakeStopsTheDaemonAndIsExplained) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"quiet: true\nstate_dir: x",
       "c.yaml:2: There is no key `state_dir`. Did you mean `state-dir`?"},
      {"insecure: maybe", "c.yaml:1: `insecure` is true or false."},
      {"identities:", "c.yaml:1: `identities` takes one value."},
      {"http: [a, b]", "c.yaml:1: `http` takes one value."},
      {"quiet: true\nquiet: false", "c.yaml:2: `quiet` is given twice."},
      {"quiet = true", "c.yaml:1: Write `FLAG: VALUE`"},
      {"peers: [a", "c.yaml:1: "},
      {"drain-timeout: 5", "--drain-timeout"},
      {"tls-cert: " + Path("tls.crt"), "--tls-key"}};
  for (const auto& [text, message] : mistakes) {
    EXPECT_THAT(Refusal({"--config", Write("c.yaml", text)}), HasSubstr(message));
  }
  EXPECT_THAT(Refusal({"--config", Path("none.yaml")}), HasSubstr("none.yaml"));
  EXPECT_THAT(Refusal({"--config", ""}), HasSubstr("--config"));
}

}  // namespace
}  // namespace gpugraph::test
