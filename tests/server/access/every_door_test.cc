// Every RPC and HTTP route, tried with no identity, by a reader, a stranger, an admin and the
// owner.
#include <google/protobuf/unknown_field_set.h>

#include <regex>
#include <set>

#include "absl/strings/match.h"
#include "core/remote/dialer.h"
#include "tests/server/access/site.h"
#include "tests/support/daemon/every_call.h"

namespace gpugraph::test {
namespace {

// Who is let in, with all who come after.
enum class Least : uint8_t { kNobody, kReader, kWriter, kAdmin, kOwner };
using enum Least;

const std::map<std::string, Least> kRpcRows = {
    {"Health/Check", kNobody},
    {"Health/Watch", kNobody},
    {"DeviceService/ListDevices", kReader},
    {"DeviceService/SelectDevice", kReader},
    {"DiagnosticService/ListContexts", kReader},
    {"DiagnosticService/GetContext", kReader},
    {"DiagnosticService/ListGraphs", kReader},
    {"DiagnosticService/WatchGraphs", kReader},
    {"DiagnosticService/GetSummary", kReader},
    {"DiagnosticService/GetSnapshot", kReader},
    {"DiagnosticService/GetNode", kReader},
    {"DiagnosticService/CheckGraph", kReader},
    {"DiagnosticService/GetProfile", kReader},
    {"DiagnosticService/DiffGraphs", kReader},
    {"DiagnosticService/GetRecordingProfile", kReader},
    {"DiagnosticService/GetRecordingMemory", kReader},
    {"DiagnosticService/DiffRecordings", kReader},
    {"DiagnosticService/ListPrograms", kReader},
    {"DiagnosticService/GetProgram", kReader},
    {"DiagnosticService/CheckProgram", kReader},
    {"DiagnosticService/ReadProgram", kReader},
    {"ProgramService/FeedProgram", kWriter},
    {"ProgramService/UploadProgram", kWriter},
    {"ProgramService/ProfileProgram", kAdmin},
    {"ProgramService/DeleteProgram", kWriter},
    {"ArchiveService/UploadSnapshot", kWriter},
    {"ArchiveService/SetLaunchCount", kWriter},
    {"ArchiveService/DeleteSnapshot", kWriter},
    {"CapsuleService/LoadCapsule", kOwner},
    {"CapsuleService/ResetCapsule", kOwner},
    {"CapsuleService/ReplayCapsule", kOwner},
    {"CapsuleService/StepCapsule", kOwner},
    {"GraphService/CreateContext", kWriter},
    {"GraphService/RenewContext", kOwner},
    {"GraphService/DeleteContext", kAdmin},
    {"GraphService/GetUsage", kOwner},
    {"GraphService/TrimGraphMemory", kOwner},
    {"GraphService/CreateBuffer", kOwner},
    {"GraphService/ListBuffers", kOwner},
    {"GraphService/DeleteBuffer", kOwner},
    {"GraphService/WriteBuffer", kOwner},
    {"GraphService/ReadBuffer", kOwner},
    {"GraphService/CreateModule", kOwner},
    {"GraphService/CheckModule", kOwner},
    {"GraphService/ListModules", kOwner},
    {"GraphService/DeleteModule", kOwner},
    {"GraphService/CreateGraph", kOwner},
    {"GraphService/EditGraph", kOwner},
    {"GraphService/CloneGraph", kOwner},
    {"GraphService/DeleteGraph", kAdmin},
    {"GraphService/InstantiateGraph", kOwner},
    {"GraphService/LaunchGraph", kOwner},
    {"GraphService/StreamLaunches", kOwner},
    {"GraphService/GetLaunch", kOwner},
    {"GraphService/ProfileGraph", kOwner},
};

struct RouteRow {
  Least least;
  // For one who is let in. The test sends no parameters and no body.
  int status;
};

const std::map<std::string, RouteRow> kRouteRows = {
    {"GET /healthz", {kNobody, 200}},
    {"GET /readyz", {kNobody, 200}},
    {"GET /", {kReader, 200}},
    {"GET /dashboard.js", {kReader, 200}},
    {"GET /dashboard.css", {kReader, 200}},
    {"GET /icon.svg", {kReader, 200}},
    {"GET /metrics", {kReader, 200}},
    {"GET /api/v1", {kReader, 200}},
    {"GET /api/v1/devices", {kReader, 200}},
    {"GET /api/v1/peers", {kReader, 200}},
    {"GET /api/v1/contexts", {kReader, 200}},
    {"GET /api/v1/graphs", {kReader, 200}},
    {"GET /api/v1/graph", {kReader, 404}},
    {"GET /api/v1/view", {kReader, 404}},
    {"GET /api/v1/diff", {kReader, 404}},
    {"GET /api/v1/status", {kReader, 200}},
    {"GET /api/v1/overview", {kReader, 200}},
    {"GET /api/v1/program", {kReader, 404}},
    {"GET /api/v1/recording", {kReader, 404}},
    {"GET /api/v1/launch", {kReader, 404}},
    {"POST /api/v1/recording", {kReader, 400}},
    {"POST /api/v1/launch", {kReader, 400}},
    {"POST /api/v1/view", {kReader, 400}},
    {"POST /api/v1/diff", {kReader, 400}},
};

// The bytes of each occurrence of a field.
std::vector<std::string> WireField(const std::string& message, int number) {
  google::protobuf::UnknownFieldSet fields;
  EXPECT_TRUE(fields.ParseFromString(message));
  std::vector<std::string> values;
  for (int i = 0; i < fields.field_count(); ++i) {
    if (fields.field(i).number() == number) values.emplace_back(fields.field(i).length_delimited());
  }
  return values;
}

// Its parameter is how callers show who they are.
class EveryDoor : public Site, public testing::WithParamInterface<std::string> {
 protected:
  struct Visitor {
    std::string name;
    Least standing;
    client::Credentials credentials;
    grpc::StatusCode refusal = grpc::PERMISSION_DENIED;
  };

  void SetUp() override {
    Write("eve.token", TokenOf("eve"));
    const KeyPair unlisted = authority_.Issue("eve Ltd");
    Write("eve.crt", unlisted.cert);
    Write("eve.key", unlisted.key);
    if (GetParam() == "no_identities") {
      Start(Plain());
      owner_ = {.token_file = Path("tokens/" + port() + ".token")};
      others_ = {{"nobody", kReader, Nobody(), grpc::UNAUTHENTICATED},
                 {"unlisted", kReader, WithToken("eve"), grpc::UNAUTHENTICATED}};
      return;
    }
    Start(GetParam() == "plain_token" ? Plain({"--identities", Path("identities")}) : Guarded());
    const auto as = [&](const std::string& name) {
      return GetParam() == "certificate" ? WithCertificate(name) : WithToken(name);
    };
    owner_ = as("alice");
    others_ = {{"nobody", kNobody, Nobody(), grpc::UNAUTHENTICATED},
               {"unlisted", kNobody, as("eve"), grpc::UNAUTHENTICATED},
               {"reader", kReader, as("rita")},
               {"stranger", kWriter, as("bob")},
               {"admin", kAdmin, as("ada")}};
  }

  std::shared_ptr<grpc::Channel> Dial(const client::Credentials& credentials) const {
    return client::Dialer::For({address()}, credentials).value().Dial(address()).value();
  }

  void ExpectOthersMeetRow(const SampleCall& call, Least least) const {
    for (const Visitor& visitor : others_) {
      SCOPED_TRACE(visitor.name);
      const RawReply reply = CallRaw(Dial(visitor.credentials), call);
      if (visitor.standing < least) {
        EXPECT_EQ(reply.status.error_code(), visitor.refusal) << reply.status.error_message();
        EXPECT_EQ(reply.bytes, "");
      } else if (least == kReader || least == kAdmin) {
        EXPECT_EQ(reply.status.ok(), call.succeeds) << reply.status.error_message();
      } else {
        // The owner has just done the same.
        EXPECT_THAT(reply.status.error_code(),
                    testing::AnyOf(grpc::OK, grpc::ALREADY_EXISTS, grpc::NOT_FOUND));
      }
    }
  }

  client::Credentials owner_;
  std::vector<Visitor> others_;
};

TEST_P(EveryDoor, EachRpcAdmitsOnlyThoseOfItsRow) {
  const auto owner = Dial(owner_);
  std::set<std::string> tried;
  for (const SampleCall& call : EveryCall("cpu")) {
    SCOPED_TRACE(call.method);
    const auto row = std::ranges::find_if(kRpcRows, [&](const auto& known) {
      return absl::EndsWith(known.first, "/" + call.method);
    });
    ASSERT_NE(row, kRpcRows.end());
    tried.insert(row->first);
    if (row->second != kWriter) ExpectOthersMeetRow(call, row->second);
    // The admin has deleted it. Where there is none, the owner does.
    if (row->second == kAdmin && others_.back().standing == kAdmin) continue;
    const grpc::Status status = CallRaw(owner, call).status;
    EXPECT_EQ(status.ok(), call.succeeds) << status.error_message();
    EXPECT_NE(status.error_code(), grpc::PERMISSION_DENIED);
    if (row->second == kWriter) ExpectOthersMeetRow(call, row->second);
  }
  for (const auto& [method, least] : kRpcRows) {
    if (tried.contains(method)) continue;
    ASSERT_EQ(least, kNobody) << method << " needs a sample in EveryCall.";
    for (const Visitor& visitor : others_) {
      const RawReply reply = CallRaw(Dial(visitor.credentials), "/grpc.health.v1." + method, "");
      EXPECT_EQ(reply.bytes, "\x08\x01") << method << " is not SERVING for " << visitor.name;
    }
  }
}

TEST_P(EveryDoor, EachRouteAdmitsOnlyThoseOfItsRow) {
  const auto index = nlohmann::json::parse(Http(owner_, "GET /api/v1").body);
  ASSERT_GE(index.at("routes").size(), kRouteRows.size() - 3);  // the page's files need npm
  for (const std::string route : index.at("routes")) {
    ASSERT_TRUE(kRouteRows.contains(route)) << route << " needs a row.";
    const auto [least, status] = kRouteRows.at(route);
    for (const Visitor& visitor : others_) {
      const httplib::Response reply = Http(visitor.credentials, route);
      EXPECT_EQ(reply.status, visitor.standing < least ? 401 : status)
          << route << " " << visitor.name;
      EXPECT_THAT(reply.get_header_value("Content-Security-Policy"),
                  testing::StartsWith("default-src 'none'"));
    }
  }
}

TEST_P(EveryDoor, TheDaemonServesNoRpcWithoutARow) {
  // The metrics count each method that the daemon routes, called or not.
  const std::string page = Http(owner_, "GET /metrics").body;
  const std::regex counter(R"re(gpugraph_rpcs_total\{[^}]*method="([^"]+)")re");
  const std::set<std::string> served(
      std::sregex_token_iterator(page.begin(), page.end(), counter, 1), {});
  std::set<std::string> rows;
  for (const auto& [method, least] : kRpcRows) rows.insert(method);
  EXPECT_EQ(served, rows);

  // Reflection, which is open to all, would also list a service that bypasses the router.
  const RawReply listing =
      CallRaw(Dial(Nobody()), "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
              "\x3a\x01*");  // list_services: "*"
  const std::vector<std::string> services = WireField(WireField(listing.bytes, 6).at(0), 1);
  EXPECT_FALSE(services.empty());
  for (const std::string& service : services) {
    const std::string name = WireField(service, 1).at(0);
    if (absl::StartsWith(name, "grpc.reflection.")) continue;
    EXPECT_THAT(rows,
                testing::Contains(testing::StartsWith(name.substr(name.rfind('.') + 1) + "/")));
  }
}

INSTANTIATE_TEST_SUITE_P(Access, EveryDoor,
                         testing::Values("token", "certificate", "plain_token", "no_identities"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace gpugraph::test
