// What a real daemon does too rarely to test against, played by a scripted one.
#include <atomic>
#include <memory>

#include "client/cpp/client.h"
#include "client/cpp/private_daemon.h"
#include "tests/support/paths.h"
#include "tests/support/status.h"

namespace gpugraph::client {
namespace {

using test::FailsWith;

// Serves two pages of everything, and drops the snapshot's revision `drops` times.
class PagedService : public v1::DiagnosticService::Service {
 public:
  grpc::Status ListContexts(grpc::ServerContext*, const v1::ListContextsRequest* request,
                            v1::ListContextsResponse* reply) override {
    reply->add_contexts()->set_name(request->page_token().empty() ? "first" : "second");
    if (request->page_token().empty()) reply->set_next_page_token("more");
    return grpc::Status::OK;
  }

  grpc::Status GetSnapshot(grpc::ServerContext*, const v1::GetSnapshotRequest* request,
                           v1::GetSnapshotResponse* reply) override {
    if (request->page_token().empty()) {
      reply->set_next_page_token("more");
    } else if (drops-- > 0) {
      ++revision;
      return {grpc::StatusCode::ABORTED, "That revision is gone."};
    }
    reply->mutable_page()->add_root_ids(revision);
    return grpc::Status::OK;
  }

  std::atomic<int> drops = 0;
  std::atomic<int> revision = 1;
};

class Connecting : public testing::Test {
 protected:
  void Serve(grpc::Service& service) {
    server_ = grpc::ServerBuilder()
                  .AddListeningPort(address_, grpc::InsecureServerCredentials())
                  .RegisterService(&service)
                  .BuildAndStart();
  }

  test::TempDir dir_;
  std::string address_ = "unix:" + (dir_.path() / "socket").string();
  PagedService paged_;
  v1::DeviceService::Service stranger_;
  std::unique_ptr<grpc::Server> server_;
};

TEST_F(Connecting, RefusesWhatIsNoAddress) {
  for (const std::string address : {"", "unix:", "/run/socket", "host", "host:0", "host:65536",
                                    ":80", "http://host:80", "::1:80"}) {
    EXPECT_THAT(CheckAddress(address), FailsWith(absl::StatusCode::kInvalidArgument, "HOST:PORT"));
  }
  EXPECT_OK(CheckAddress("[::1]:80"));
  EXPECT_OK(CheckAddress("gpu-7.example:7411"));
}

TEST_F(Connecting, SaysWhyNobodyAnswersAndSucceedsOnceSomeoneDoes) {
  EXPECT_THAT(Client::Connect(address_), FailsWith(absl::StatusCode::kUnavailable, "No such file"));
  Serve(paged_);
  EXPECT_OK(Client::Connect(address_));
}

TEST_F(Connecting, NoticesAnotherKindOfServer) {
  Serve(stranger_);
  EXPECT_THAT(Client::Connect(address_), FailsWith(absl::StatusCode::kUnavailable, "another kind"));
}

TEST_F(Connecting, ListsEveryPage) {
  Serve(paged_);
  ASSERT_OK_AND_ASSIGN(const Client client, Client::Connect(address_));
  ASSERT_OK_AND_ASSIGN(const std::vector<v1::Context> contexts, client.ListContexts());
  ASSERT_EQ(contexts.size(), 2);
  EXPECT_EQ(contexts[1].name(), "second");
}

TEST_F(Connecting, NeverMixesThePagesOfTwoRevisions) {
  Serve(paged_);
  ASSERT_OK_AND_ASSIGN(const Client client, Client::Connect(address_));
  paged_.drops = 2;
  ASSERT_OK_AND_ASSIGN(const v1::Snapshot snapshot, client.Snapshot("g"));
  EXPECT_THAT(snapshot.root_ids(), testing::ElementsAre(3, 3));
  paged_.drops = 1000;
  EXPECT_THAT(client.Snapshot("g"), FailsWith(absl::StatusCode::kAborted, "gone"));
}

TEST_F(Connecting, ADaemonThatCannotStartIsReported) {
  EXPECT_THAT(PrivateDaemon::Start(dir_.path() / "absent", {}),
              FailsWith(absl::StatusCode::kUnavailable, "No such file"));
  EXPECT_THAT(PrivateDaemon::Start("/bin/false", {}),
              FailsWith(absl::StatusCode::kUnavailable, "exited before it served"));
}

}  // namespace
}  // namespace gpugraph::client
