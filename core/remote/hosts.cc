#include "core/remote/hosts.h"

#include <netdb.h>

#include <array>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/remote/connection.h"

namespace gpugraph::client {
namespace {

constexpr size_t kMaxHostsFileBytes = 1 << 20;

}  // namespace

std::optional<DnsName> AsDnsName(absl::string_view host) {
  if (!absl::ConsumePrefix(&host, "dns:")) return std::nullopt;
  absl::ConsumePrefix(&host, "///");
  if (absl::StartsWith(host, "unix:") || !CheckAddress(host).ok()) return std::nullopt;
  const size_t colon = host.rfind(':');
  return DnsName{std::string(host.substr(0, colon)), std::string(host.substr(colon + 1))};
}

absl::Status CheckHost(absl::string_view host) {
  return AsDnsName(host) ? absl::OkStatus() : CheckAddress(host);
}

absl::StatusOr<std::vector<std::string>> ReadHostsFile(const std::filesystem::path& path) {
  GG_ASSIGN_OR_RETURN(const std::string text, ReadFile(path, kMaxHostsFileBytes));
  const std::string file = Printable(path.string());
  if (!IsUtf8(text) || absl::StrContains(text, '\0')) return Invalid(file, " is not UTF-8 text.");
  std::vector<std::string> hosts;
  int number = 0;
  const std::string lines =
      absl::StrReplaceAll(StripByteOrderMark(text), {{"\r\n", "\n"}, {"\r", "\n"}});
  for (const absl::string_view line : absl::StrSplit(lines, '\n')) {
    ++number;
    const absl::string_view host = absl::StripAsciiWhitespace(line.substr(0, line.find('#')));
    if (host.empty()) continue;
    if (const absl::Status status = CheckHost(host); !status.ok()) {
      return Invalid(file, ":", number, ": ", status.message());
    }
    hosts.emplace_back(host);
  }
  if (hosts.empty()) return Invalid(file, " names no host. Write one HOST:PORT on each line.");
  return hosts;
}

absl::StatusOr<std::vector<std::string>> SystemResolver(const std::string& name) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(name.c_str(), nullptr, &hints, &found); error != 0) {
    return absl::UnavailableError(gai_strerror(error));
  }
  const absl::Cleanup release = [found] { freeaddrinfo(found); };
  std::vector<std::string> addresses;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    if (getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0,
                    NI_NUMERICHOST) == 0) {
      addresses.emplace_back(text.data());
    }
  }
  return addresses;
}

}  // namespace gpugraph::client
