#include "server/access/roster.h"

#include <openssl/crypto.h>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"

namespace gpugraph {

bool Roster::SecretsEqual::operator()(absl::string_view a, absl::string_view b) const {
  return a.size() == b.size() && CRYPTO_memcmp(a.data(), b.data(), a.size()) == 0;
}

void Roster::Replace(Identities& held, const std::vector<Grant>& grants, Grant::Proof proof) {
  Identities old = std::exchange(held, {});
  for (const Grant& grant : grants) {
    if (grant.proof != proof) continue;
    const auto was = old.find(grant.credential);
    if (was != old.end() && was->second->name == grant.name && was->second->role == grant.role) {
      held.insert(old.extract(was));
    } else {
      held[grant.credential] = std::make_shared<Identity>(grant.name, grant.role);
    }
  }
  for (const auto& [credential, identity] : old) identity->revoked = true;
}

void Roster::SetGrants(const std::vector<Grant>& grants) {
  const absl::MutexLock lock(&mutex_);
  Replace(tokens_, grants, Grant::Proof::kToken);
  Replace(common_names_, grants, Grant::Proof::kCertificate);
}

void Roster::AddLocalToken(const std::string& token) {
  const absl::MutexLock lock(&mutex_);
  local_tokens_[token] = local_;
}

Caller Roster::ByAuthorization(absl::string_view header) const {
  const absl::string_view scheme = header.substr(0, header.find(' '));
  const absl::string_view rest = absl::StripAsciiWhitespace(header.substr(scheme.size()));
  if (absl::EqualsIgnoreCase(scheme, "Bearer")) return ByToken(rest);
  std::string login;
  if (!absl::EqualsIgnoreCase(scheme, "Basic") || !absl::Base64Unescape(rest, &login)) {
    return anonymous_;
  }
  return ByToken(login.substr(login.find(':') + 1));
}

Caller Roster::ByToken(absl::string_view token) const {
  const absl::ReaderMutexLock lock(&mutex_);
  if (const auto found = tokens_.find(token); found != tokens_.end()) return found->second;
  return local_tokens_.contains(token) ? local() : anonymous_;
}

Caller Roster::ByCommonName(absl::string_view name) const {
  const absl::ReaderMutexLock lock(&mutex_);
  const auto found = common_names_.find(name);
  return found == common_names_.end() ? anonymous_ : Caller(found->second);
}

}  // namespace gpugraph
