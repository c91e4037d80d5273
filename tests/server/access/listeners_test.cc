// Where a daemon agrees to listen, and the local token that comes with loopback.
#include <csignal>

#include "core/base/file.h"
#include "tests/server/access/site.h"

namespace gpugraph::test {
namespace {

using enum absl::StatusCode;
using std::filesystem::perms;
using testing::HasSubstr;
using Listeners = Site;

TEST_F(Listeners, BeyondLoopbackNeedsBothTlsAndIdentities) {
  const Flags tls = {"--tls-cert", Path("tls.crt"), "--tls-key", Path("tls.key")};
  const Flags identities = {"--identities", Path("identities")};
  for (const std::string flag : {"--listen", "--http"}) {
    for (Flags flags : {Flags(), tls, identities}) {
      flags.insert(flags.end(), {flag, "0.0.0.0:0"});
      EXPECT_THAT(Refusal(flags), HasSubstr("beyond loopback needs"));
    }
  }
  Start(Guarded({"--listen", "0.0.0.0:0"}));
  EXPECT_OK(client::Client::Connect("127.0.0.1:" + port(), {.credentials = WithToken("alice")}));
}

TEST_F(Listeners, AnEmptyPathDoesNotSwitchAGuardOff) {
  EXPECT_THAT(Refusal({"--identities", ""}), HasSubstr("--identities"));
}

TEST_F(Listeners, InsecureStillChecksTokensButAClientMustAgreeToSendOne) {
  Start({"--listen", "0.0.0.0:0", "--insecure", "--identities", Path("identities")});
  EXPECT_TRUE(Logs({{"event", "insecure"}}));
  EXPECT_EQ(Connect(Nobody()).status().code(), kUnauthenticated);
  client::Credentials alice = WithToken("alice");
  EXPECT_THAT(Connect(alice), FailsWith(kInvalidArgument, "in the clear"));
  alice.insecure = true;
  EXPECT_OK(Connect(alice));
}

TEST_F(Listeners, InsecureWithoutIdentitiesLetsAnyoneWrite) {
  Start(Plain({"--insecure"}));
  ASSERT_OK_AND_ASSIGN(const auto context, Connect({})->CreateContext({.device = "cpu"}));
  EXPECT_EQ(context.Info()->owner(), "anonymous");
}

TEST_F(Listeners, ASecondDaemonTakesNoSocketPortOrStateDirectory) {
  Start(Plain({"--state-dir", Path("state")}));
  const std::string& url = daemon_->dashboard();
  const std::string http = url.substr(sizeof("http:/"), url.size() - sizeof("http://"));
  EXPECT_THAT(Refusal({"--listen", daemon_->address()}), HasSubstr("another gpugraphd"));
  EXPECT_THAT(Refusal({"--state-dir", Path("state")}), HasSubstr("another gpugraphd"));
  for (const std::string& taken : {address(), "localhost:" + port(), "0.0.0.0:" + port(), http}) {
    EXPECT_THAT(Refusal({"--insecure", "--listen", taken}), HasSubstr("in use")) << taken;
    EXPECT_THAT(Refusal({"--insecure", "--http", taken}), HasSubstr("in use")) << taken;
  }
  ShareLocalToken();
  EXPECT_OK(Connect({})->CreateContext({.device = "cpu"}));
  EXPECT_OK(client::Client::Connect(daemon_->address()));
}

using LocalToken = Site;

TEST_F(LocalToken, LetsOnlyTheDaemonsUserWriteAndGoesWithTheDaemon) {
  Start(Plain());
  EXPECT_THAT(Connect({})->CreateContext(), FailsWith(kUnauthenticated, "needs a token"));
  const std::string file = Path("tokens/" + port() + ".token");
  EXPECT_EQ(std::filesystem::status(file).permissions(), perms::owner_read | perms::owner_write);
  ShareLocalToken();
  ASSERT_OK_AND_ASSIGN(auto context, Connect({})->CreateContext({.device = "cpu"}));
  EXPECT_OK(client::Client::Connect(daemon_->address())->OpenContext(context.name())->Usage());
  const std::string token = ReadFile(file, 100).value();
  ASSERT_OK(daemon_->Stop());
  EXPECT_FALSE(std::filesystem::exists(file));
  EXPECT_THAT(LogText(), testing::Not(HasSubstr(token)));
}

TEST_F(LocalToken, IsNewAfterACrashAndAClientFindsIt) {
  Start(Plain());
  ShareLocalToken();
  ASSERT_OK_AND_ASSIGN(const client::Client client, Connect({}));
  const std::string file = Path("tokens/" + port() + ".token");
  const std::string before = ReadFile(file, 100).value();
  kill(daemon_->pid(), SIGKILL);
  daemon_->Wait();
  Start({"--listen", address()});
  EXPECT_NE(ReadFile(file, 100).value(), before);
  EXPECT_TRUE(Eventually([&] { return client.CreateContext({.device = "cpu"}).ok(); }));
}

TEST_F(LocalToken, ServesTwoDaemonsOnOnePort) {
  Start(Plain());
  ShareLocalToken();
  ASSERT_OK_AND_ASSIGN(const auto second, Spawn({"--listen", "127.0.0.2:" + port()}));
  EXPECT_OK(client::Client::Connect(second->addresses().back())->CreateContext({.device = "cpu"}));
  ASSERT_OK(second->Stop());
  EXPECT_OK(Connect({})->CreateContext({.device = "cpu"}));
}

TEST_F(LocalToken, IsNotLeftWhereOthersCanLook) {
  std::filesystem::create_directory(Path("tokens"));
  std::filesystem::permissions(Path("tokens"), perms::all);
  Start(Plain());
  EXPECT_TRUE(Logs({{"event", "no_local_token"}}));
  EXPECT_TRUE(std::filesystem::is_empty(Path("tokens")));
}

}  // namespace
}  // namespace gpugraph::test
