// The log's lines for one method: its changes and its refusals, with who and what they concern.
#pragma once

#include <google/protobuf/message.h>
#include <grpcpp/server_context.h>

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "server/access/identity.h"
#include "server/log/log.h"

namespace gpugraph {

// Thread-safe. Of a message it logs only a resource's name, never data or source text.
class MethodLog {
 public:
  using Message = google::protobuf::Message;

  MethodLog(const google::protobuf::MethodDescriptor& method, Log& log);

  // Whether its lines are merged.
  bool frequent() const { return frequent_; }

  // The resource that a request names, or "". The request holds the text.
  absl::string_view Subject(const Message& request) const;
  // The resource that a response says was made or changed, or "".
  absl::string_view Result(const Message& response) const;

  void Record(const grpc::ServerContext& call, const Identity& caller, absl::string_view resource,
              absl::StatusCode code) const;

 private:
  using FieldPath = std::vector<const google::protobuf::FieldDescriptor*>;

  Log& log_;
  const std::string method_;
  const bool changes_;
  const bool frequent_;
  const FieldPath subject_;
  const FieldPath result_;
};

}  // namespace gpugraph
