#include "core/remote/connection.h"

#include <sys/un.h>

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "core/base/text.h"
#include "core/base/wire_status.h"

namespace gpugraph::client {
namespace {

bool IsHost(absl::string_view host) {
  const bool ipv6 = absl::ConsumePrefix(&host, "[") && absl::ConsumeSuffix(&host, "]");
  return !host.empty() && std::all_of(host.begin(), host.end(), [&](char c) {
    return absl::ascii_isalnum(c) || absl::StrContains(ipv6 ? ":." : "-._", c);
  });
}

}  // namespace

absl::Status FromGrpc(const grpc::Status& status) {
  if (status.ok()) return absl::OkStatus();
  // The daemon's own failures have details. gRPC's are bare words, such as "Socket closed".
  if (status.error_code() == grpc::StatusCode::UNAVAILABLE && status.error_details().empty()) {
    const std::string words = absl::AsciiStrToLower(status.error_message());
    if (absl::StrContains(words, "keepalive") || absl::StrContains(words, "ping timeout")) {
      return absl::UnavailableError(
          "gpugraphd has stopped answering: it is frozen, or its host is lost.");
    }
    return absl::UnavailableError("The connection to gpugraphd failed: " + status.error_message());
  }
  if (status.error_details().empty() &&
      absl::StrContains(status.error_message(), "message larger than max")) {
    return With(absl::ResourceExhaustedError(status.error_message() + " (--max-message-size)."),
                Detail::kReason, kLimitReached);
  }
  return FromWire({status.error_code(), status.error_message(), status.error_details()});
}

absl::Status CheckAddress(absl::string_view address) {
  if (absl::string_view path = address; absl::ConsumePrefix(&path, "unix:") && !path.empty()) {
    if (path.size() < sizeof(sockaddr_un::sun_path)) return absl::OkStatus();
    return Invalid("The socket path ", Quote(path), " is over Linux's limit of ",
                   sizeof(sockaddr_un::sun_path) - 1, " bytes.");
  }
  const size_t colon = address.rfind(':');
  uint32_t port = 0;
  if (colon != absl::string_view::npos && IsHost(address.substr(0, colon)) &&
      absl::SimpleAtoi(address.substr(colon + 1), &port) && port >= 1 && port <= 65535) {
    return absl::OkStatus();
  }
  return Invalid(Quote(address), " is not an address. Write unix:PATH or HOST:PORT.");
}

Connection::Connection(std::string address, std::shared_ptr<grpc::Channel> channel,
                       absl::Duration call_timeout)
    : address_(std::move(address)),
      call_timeout_(call_timeout),
      channel_(std::move(channel)),
      stubs_(v1::ArchiveService::NewStub(channel_), v1::DeviceService::NewStub(channel_),
             v1::DiagnosticService::NewStub(channel_), v1::GraphService::NewStub(channel_),
             v1::ProgramService::NewStub(channel_), v1::CapsuleService::NewStub(channel_)) {}

void Connection::SetDeadline(grpc::ClientContext& call, absl::Duration timeout) {
  if (timeout != absl::InfiniteDuration()) {
    call.set_deadline(absl::ToChronoTime(absl::Now() + timeout));
  }
}

}  // namespace gpugraph::client
