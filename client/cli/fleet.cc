#include "client/cli/fleet.h"

#include <future>

#include "core/base/text.h"

namespace gpugraph::cli {
namespace {

constexpr absl::Duration kAnswerTimeout = absl::Seconds(2);

}  // namespace

absl::StatusOr<std::vector<std::string>> AskEach(
    Servers& servers, Output& output,
    const std::function<absl::Status(const client::Client&, size_t)>& ask) {
  Json unreachable = Json::Array();
  output.json().Set("unreachable", unreachable);
  if (servers.addresses().empty()) {
    GG_ASSIGN_OR_RETURN(const client::Client client, servers.Connect());
    GG_RETURN_IF_ERROR(ask(client, 0));
    return std::vector<std::string>{"local"};
  }

  std::vector<std::string> names = servers.addresses();
  std::vector<std::future<absl::Status>> calls;
  calls.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    calls.push_back(std::async(std::launch::async, [&ask, i, address = names[i]]() -> absl::Status {
      GG_ASSIGN_OR_RETURN(const client::Client client,
                          client::Client::Connect(address, {kAnswerTimeout, kAnswerTimeout}));
      const absl::Status status = ask(client, i);
      if (status.ok()) return status;
      return absl::UnavailableError(absl::StrCat(
          "gpugraphd at ", Printable(address), " did not answer",
          absl::IsDeadlineExceeded(status) ? " in " + absl::FormatDuration(kAnswerTimeout) + "."
                                           : absl::StrCat(": ", status.message())));
    }));
  }

  size_t answered = 0;
  absl::Status failure;
  for (size_t i = 0; i < names.size(); ++i) {
    const absl::Status status = calls[i].get();
    answered += status.ok() ? 1 : 0;
    if (status.ok()) continue;
    failure = status;
    unreachable.Append(JsonObject().Set("server", names[i]).Set("message", status.message()));
    if (names.size() > 1 && !output.as_json()) output.Remark(status.message());
    names[i].clear();
  }
  output.json().Set("unreachable", unreachable);
  if (answered > 0) return names;
  return names.size() == 1 ? failure : absl::UnavailableError("No server answered.");
}

}  // namespace gpugraph::cli
