// The floor of any RPC: empty calls to a bare gRPC server in another process.
#pragma once

#include <sys/types.h>

#include <memory>
#include <string>

#include "core/remote/connection.h"
#include "tests/support/paths.h"

namespace gpugraph::bench {

inline constexpr char kServeEcho[] = "--serve-echo";

// The server's main. `handler` is "sync", "callback" or "awake". It ends with its parent.
int ServeEcho(const std::string& handler, const std::string& address);

// A server on a Unix socket, and a client of it.
class Echo {
 public:
  explicit Echo(const std::string& handler);
  ~Echo();

  void Call();
  // It waits as a launch of the C++ client does.
  void CallAndStayAwake();
  void CallOnStream();
  // Streams of whole chunks, which only the "sync" handler serves. It throws the bytes away.
  void Send(absl::string_view bytes);
  void Receive(uint64_t size);

 private:
  test::TempDir folder_;
  pid_t pid_ = 0;
  const std::string address_;
  client::Connection connection_;
  grpc::ClientContext stream_call_;
  std::unique_ptr<grpc::ClientReaderWriter<v1::StreamLaunchesRequest, v1::StreamLaunchesResponse>>
      stream_;
};

}  // namespace gpugraph::bench
