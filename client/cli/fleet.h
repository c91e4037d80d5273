// One question put to every server at once.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/output.h"
#include "client/cli/servers.h"

namespace gpugraph::cli {

template <typename Reply>
struct Answer {
  // Its address, or "local" for the private daemon.
  std::string server;
  Reply reply;
};

// Calls `ask` for each server on a thread of its own, with the server's index. Returns their names,
// with "" for each that gave no answer. Most callers want AskAll.
absl::StatusOr<std::vector<std::string>> AskEach(
    Servers& servers, Output& output,
    const std::function<absl::Status(const client::Client&, size_t)>& ask);

// The answers in the order of --server. The servers that gave none are reported as `unreachable`,
// and it is a failure only if that is all of them.
template <typename Reply>
absl::StatusOr<std::vector<Answer<Reply>>> AskAll(
    Servers& servers, Output& output,
    const std::function<absl::StatusOr<Reply>(const client::Client&)>& ask) {
  std::vector<Reply> replies(std::max<size_t>(servers.addresses().size(), 1));
  GG_ASSIGN_OR_RETURN(const std::vector<std::string> names,
                      AskEach(servers, output, [&](const client::Client& client, size_t index) {
                        absl::StatusOr<Reply> reply = ask(client);
                        if (reply.ok()) replies[index] = std::move(*reply);
                        return reply.status();
                      }));
  std::vector<Answer<Reply>> answers;
  for (size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty()) answers.push_back({names[i], std::move(replies[i])});
  }
  return answers;
}

}  // namespace gpugraph::cli
