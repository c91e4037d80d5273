#include "server/access/access.h"

#include <sys/stat.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "core/base/error.h"

namespace gpugraph {
namespace {

constexpr absl::Duration kPollPeriod = absl::Milliseconds(500);

// Without identities or --insecure, every listener is on loopback.
Role AnonymousRole(const AccessOptions& options) {
  if (!options.identities.empty()) return Role::kNone;
  return options.insecure ? Role::kWrite : Role::kRead;
}

}  // namespace

Access::Access(AccessOptions options)
    : options_(std::move(options)), roster_(AnonymousRole(options_)) {
  if (!options_.identities.empty()) {
    watched_.emplace_back(std::vector{options_.identities}, [this](const auto& texts) {
      GG_ASSIGN_OR_RETURN(const auto grants, ParseIdentities(texts[0], options_.identities));
      roster_.SetGrants(grants);
      return absl::OkStatus();
    });
  }
  if (const TlsFiles& paths = options_.tls; !paths.cert.empty()) {
    tls_.emplace(paths);
    watched_.emplace_back(
        std::vector{paths.cert, paths.key, paths.client_ca},
        [this](const auto& texts) { return tls_->Load({texts[0], texts[1], texts[2]}); });
  }
}

absl::StatusOr<std::unique_ptr<Access>> Access::Open(AccessOptions options, Log& log) {
  std::unique_ptr<Access> access(new Access(std::move(options)));
  for (WatchedFiles& files : access->watched_) GG_RETURN_IF_ERROR(files.Load());
  access->WarnOfWeakness(log);
  if (access->watched_.empty()) return access;
  access->watcher_ = std::jthread([self = access.get(), &log] {
    while (!self->closing_.WaitForNotificationWithTimeout(kPollPeriod)) {
      for (WatchedFiles& files : self->watched_) files.Poll(log);
    }
  });
  return access;
}

void Access::WarnOfWeakness(Log& log) const {
  if (AnonymousRole(options_) == Role::kWrite) {
    log.Warn("insecure", {{"message", "Whoever reaches a port may run code on the GPU."}});
  } else if (options_.insecure && !tls_) {
    log.Warn("insecure", {{"message", "Tokens and data travel without TLS."}});
  }
  for (const std::string& secret : {options_.identities, options_.tls.key}) {
    if (struct stat file = {}; stat(secret.c_str(), &file) == 0 && (file.st_mode & S_IROTH) != 0) {
      log.Warn("insecure", {{"file", secret}, {"message", "Its mode lets every user read it."}});
    }
  }
}

bool Access::MayListenBeyondLoopback() const {
  return options_.insecure || (tls_ && !options_.identities.empty());
}

bool Access::IsOwnName(absl::string_view host) const {
  const auto is_host = [&](const std::string& name) { return absl::EqualsIgnoreCase(host, name); };
  return std::ranges::any_of(options_.allowed_hosts, is_host) || (tls_ && tls_->Names(host));
}

}  // namespace gpugraph
