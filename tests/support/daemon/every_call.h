// A script that calls every RPC at least once, on a graph with every kind of node.
#pragma once

#include <google/protobuf/descriptor.h>
#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>
#include <vector>

namespace gpugraph::test {

inline constexpr char kSampleContext[] = "contexts/sample";

struct SampleCall {
  std::string method;
  // In protobuf's text format.
  std::string request;
  bool succeeds = true;
};

struct RawReply {
  grpc::Status status;
  // Of all its messages, as they came.
  std::string bytes;
};

std::vector<const google::protobuf::MethodDescriptor*> AllMethods();
// In order: later calls use what earlier ones made.
std::vector<SampleCall> EveryCall(const std::string& device);
RawReply CallRaw(const std::shared_ptr<grpc::Channel>& channel, const SampleCall& call);
// `path` is "/package.Service/Method". A watch is cancelled after its first message.
RawReply CallRaw(const std::shared_ptr<grpc::Channel>& channel, const std::string& path,
                 const std::string& request_bytes);

}  // namespace gpugraph::test
