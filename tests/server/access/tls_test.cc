// TLS on both ports, and the clients that speak it.
#include "core/remote/fleet.h"
#include "tests/server/access/site.h"

namespace gpugraph::test {
namespace {

using enum absl::StatusCode;
using testing::HasSubstr;
using Tls = Site;

TEST_F(Tls, ACertificateOfAnotherAuthorityIsNoIdentity) {
  Start(Guarded());
  const KeyPair foreign = Authority("site").Issue("alice Ltd");
  Write("alice.crt", foreign.cert);
  Write("alice.key", foreign.key);
  EXPECT_FALSE(Connect(WithCertificate("alice")).ok());
  EXPECT_THAT(Http(WithCertificate("alice"), "GET /metrics").status, testing::AnyOf(-1, 401));
  EXPECT_TRUE(Logs({{"event", "started"}}));  // and gRPC's complaint is JSON too
}

TEST_F(Tls, WithoutAClientAuthorityNoCertificateCounts) {
  Start(Plain({"--tls-cert", Path("tls.crt"), "--tls-key", Path("tls.key"), "--identities",
               Path("identities")}));
  EXPECT_EQ(Connect(WithCertificate("alice")).status().code(), kUnauthenticated);
  EXPECT_EQ(Http(WithCertificate("alice"), "GET /metrics").status, 401);
  EXPECT_OK(Connect(WithToken("alice")));
}

TEST_F(Tls, AClientChecksTheDaemonAndSaysWhatToTry) {
  Start(Guarded());
  client::Credentials credentials = WithToken("alice");
  credentials.tls_server_name = "gpus.example";
  EXPECT_OK(Connect(credentials));
  credentials.tls_server_name = "other.example";
  EXPECT_THAT(Connect(credentials), FailsWith(kUnavailable, "--tls-server-name"));
  EXPECT_THAT(Connect({.tls_ca = Write("other.crt", Authority("other").cert())}),
              FailsWith(kUnavailable, "--tls-ca"));
  EXPECT_THAT(Connect({}), FailsWith(kUnavailable, "--tls"));
  EXPECT_THAT(Connect({.tls_ca = Path("tls.key")}), FailsWith(kInvalidArgument, "CERTIFICATE"));
  EXPECT_THAT(Connect({.tls_cert = Path("alice.crt")}), FailsWith(kInvalidArgument, "--tls-key"));
  EXPECT_OK(client::Client::Connect(daemon_->address(),
                                    {.credentials = {.token_file = Path("none"), .tls = true}}));
}

TEST_F(Tls, NewCertificatesAndAuthoritiesHoldWithoutARestart) {
  Start(Guarded());
  ASSERT_OK_AND_ASSIGN(const client::Client connected, Connect(WithToken("alice")));
  const Authority next("next");
  const KeyPair renewed = next.Issue("bob Ltd");
  Write("bob.crt", renewed.cert);
  Write("bob.key", renewed.key);
  WriteServerPair(next);
  Write("ca.crt", next.cert());
  ASSERT_TRUE(Logs({{"event", "reloaded"}}));
  EXPECT_TRUE(Eventually([&] { return Connect(WithCertificate("bob")).ok(); }));
  EXPECT_EQ(Http(WithCertificate("bob"), "GET /metrics").status, 200);
  EXPECT_FALSE(Connect(WithCertificate("alice")).ok());
  EXPECT_NE(Http(WithCertificate("alice"), "GET /metrics").status, 200);
  EXPECT_OK(connected.ListContexts());
}

TEST_F(Tls, AKeyThatDoesNotFitIsRefusedAndTheOldPairServesOn) {
  Start(Guarded());
  Write("tls.key", authority_.Issue("daemon").key);
  ASSERT_TRUE(Logs({{"event", "reload_failed"}}));
  EXPECT_OK(Connect(WithToken("alice")));
  EXPECT_EQ(Http(WithToken("alice"), "GET /metrics").status, 200);
  EXPECT_THAT(Refusal(Guarded()), HasSubstr("tls.key is not the key of"));
}

TEST_F(Tls, HttpAnswersOnlyToTheDaemonsNames) {
  Start(Guarded({"--allow-host", "proxy.example"}));
  const std::map<std::string, int> statuses = {
      {"gpus.example:443", 200}, {"PROXY.example", 200}, {"10.1.2.3:80", 200},
      {"[fd00::7]", 200},        {"other.example", 403}, {"10.1.2.3.example", 403}};
  for (const auto& [host, status] : statuses) {
    EXPECT_EQ(Http(WithToken("rita"), "GET /metrics", {{"Host", host}}).status, status) << host;
  }
}

TEST_F(Tls, AFleetChecksTheNameThatItLookedUp) {
  WriteServerPair(authority_, "DNS:gpus.example");
  Start(Guarded());
  const auto ask = [&](const std::string& host, const client::Credentials& credentials) {
    const auto resolver = [](const std::string&) { return std::vector<std::string>{"127.0.0.1"}; };
    return client::Fleet::Of({host}, {absl::Minutes(1), resolver, credentials})->ListDevices();
  };
  const auto named = ask("dns:gpus.example:" + port(), WithToken("rita"));
  EXPECT_EQ(named.answers.size(), 1);
  EXPECT_EQ(named.dns_names.at(address()), "gpus.example");
  EXPECT_EQ(ask(address(), WithToken("rita")).unreachable.size(), 1);
  EXPECT_EQ(ask("dns:gpus.example:" + port(), Nobody()).refusal.code(), kUnauthenticated);
}

TEST_F(Tls, ADaemonShowsItsPeersItsOwnCredentials) {
  ASSERT_OK_AND_ASSIGN(const auto peer, Spawn(Guarded()));
  Start(Plain({"--peers", peer->addresses().back(), "--peer-tls-ca", Path("ca.crt"),
               "--peer-token-file", Path("rita.token")}));
  EXPECT_TRUE(Eventually([&] {
    return nlohmann::json::parse(Http({}, "GET /api/v1/peers").body).at("peers").size() == 1;
  }));
}

// The shell's status for the gpugraph command.
int RunCommand(const std::string& variables, const std::string& arguments) {
  const std::string line =
      absl::StrCat(variables, " '", ProgramPath("gpugraph").string(), "' ", arguments);
  return WEXITSTATUS(std::system(line.c_str()));
}

TEST_F(Tls, TheCommandTakesFlagsOverVariables) {
  WriteServerPair(authority_, "DNS:localhost");
  Start(Guarded());
  const std::string run =
      absl::StrCat("run '", ExamplePath("graphs/axpy.yaml").string(), "' --deadline 1m --server ");
  const std::string server = "localhost:" + port();
  const std::string rita =
      absl::StrCat("GPUGRAPH_TLS_CA=", Path("ca.crt"), " GPUGRAPH_TOKEN_FILE=", Path("rita.token"));
  const std::string bob = " --token-file " + Path("bob.token");
  EXPECT_EQ(RunCommand(rita, "list --deadline 1m --server " + server), 0);
  EXPECT_EQ(RunCommand(rita, run + server), 2);
  EXPECT_EQ(RunCommand(rita, run + server + bob), 0);
  EXPECT_EQ(RunCommand(rita, run + "dns:" + server + " --select" + bob), 0);
  EXPECT_EQ(RunCommand("", absl::StrCat(run, address(), " --tls-server-name localhost --tls-ca ",
                                        Path("ca.crt"), " --tls-cert ", Path("bob.crt"),
                                        " --tls-key ", Path("bob.key"))),
            0);
}

}  // namespace
}  // namespace gpugraph::test
