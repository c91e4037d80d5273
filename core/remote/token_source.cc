#include "core/remote/token_source.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/local_token.h"
#include "core/base/text.h"

namespace gpugraph::client {
namespace {

constexpr size_t kMaxTokenFileBytes = 4096;
constexpr std::chrono::seconds kTokenTrustedFor{10};

absl::StatusOr<std::string> ReadBearerHeader(const std::filesystem::path& path) {
  GG_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxTokenFileBytes));
  const absl::string_view token = absl::StripAsciiWhitespace(StripByteOrderMark(text));
  if (token.empty() || !std::ranges::all_of(token, absl::ascii_isgraph)) {
    return Invalid(Printable(path.string()), " must hold one token, in ASCII, and nothing else.");
  }
  return absl::StrCat("Bearer ", token);
}

class TokenInterceptor final : public grpc::experimental::Interceptor {
 public:
  explicit TokenInterceptor(TokenSource& source) : source_(source) {}

  void Intercept(grpc::experimental::InterceptorBatchMethods* batch) override {
    using Hook = grpc::experimental::InterceptionHookPoints;
    if (batch->QueryInterceptionHookPoint(Hook::PRE_SEND_INITIAL_METADATA)) {
      std::string header = source_.Header();
      if (!header.empty())
        batch->GetSendInitialMetadata()->emplace("authorization", std::move(header));
    }
    if (batch->QueryInterceptionHookPoint(Hook::POST_RECV_STATUS)) {
      // A daemon that restarts has a new local token.
      const grpc::StatusCode code = batch->GetRecvStatus()->error_code();
      if (code == grpc::UNAUTHENTICATED || code == grpc::UNAVAILABLE) source_.Doubt();
    }
    batch->Proceed();
  }

 private:
  TokenSource& source_;
};

class TokenSender final : public grpc::experimental::ClientInterceptorFactoryInterface {
 public:
  explicit TokenSender(std::shared_ptr<TokenSource> source) : source_(std::move(source)) {}

  grpc::experimental::Interceptor* CreateClientInterceptor(
      grpc::experimental::ClientRpcInfo* /*call*/) override {
    return new TokenInterceptor(*source_);
  }

 private:
  const std::shared_ptr<TokenSource> source_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<TokenSource>> TokenSource::FromFile(
    const std::filesystem::path& path) {
  auto source = std::make_shared<TokenSource>(path, /*local=*/false);
  const absl::MutexLock lock(&source->mutex_);
  GG_ASSIGN_OR_RETURN(source->header_, ReadBearerHeader(path));
  return source;
}

std::shared_ptr<TokenSource> TokenSource::Local(int port) {
  return std::make_shared<TokenSource>(LocalTokenPath(port), /*local=*/true);
}

std::string TokenSource::Header() {
  const auto now = std::chrono::steady_clock::now();
  const absl::MutexLock lock(&mutex_);
  if (now < trusted_until_ && !header_.empty()) return header_;
  trusted_until_ = now + kTokenTrustedFor;
  // A pipe gives its text only once.
  std::error_code missing;
  if (local_ ? IsPrivateDirectory(path_.parent_path())
             : std::filesystem::is_regular_file(path_, missing)) {
    header_ = ReadBearerHeader(path_).value_or(local_ ? "" : header_);
  }
  return header_;
}

void TokenSource::Doubt() {
  const absl::MutexLock lock(&mutex_);
  trusted_until_ = {};
}

std::unique_ptr<grpc::experimental::ClientInterceptorFactoryInterface> NewTokenSender(
    std::shared_ptr<TokenSource> source) {
  return std::make_unique<TokenSender>(std::move(source));
}

}  // namespace gpugraph::client
