// A channel to one daemon: its generated stubs, and unary calls that return a StatusOr.
#pragma once

#include <grpcpp/grpcpp.h>

#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "core/base/error.h"
#include "gpugraph/v1/archive_service.grpc.pb.h"
#include "gpugraph/v1/capsule_service.grpc.pb.h"
#include "gpugraph/v1/device_service.grpc.pb.h"
#include "gpugraph/v1/diagnostic_service.grpc.pb.h"
#include "gpugraph/v1/graph_service.grpc.pb.h"
#include "gpugraph/v1/program_service.grpc.pb.h"

namespace gpugraph::client {

using ArchiveStub = v1::ArchiveService::Stub;
using CapsuleStub = v1::CapsuleService::Stub;
using DeviceStub = v1::DeviceService::Stub;
using DiagnosticStub = v1::DiagnosticService::Stub;
using GraphStub = v1::GraphService::Stub;
using ProgramStub = v1::ProgramService::Stub;

template <typename Stub, typename Request, typename Response>
using UnaryMethod = grpc::Status (Stub::*)(grpc::ClientContext*, const Request&, Response*);

// The same code and message, with the details that DetailOf reads.
absl::Status FromGrpc(const grpc::Status& status);

// Refuses what is neither unix:PATH nor HOST:PORT.
absl::Status CheckAddress(absl::string_view address);

// Thread-safe.
class Connection {
 public:
  // `channel` leads to `address`.
  Connection(std::string address, std::shared_ptr<grpc::Channel> channel,
             absl::Duration call_timeout);

  const std::string& address() const { return address_; }
  const std::shared_ptr<grpc::Channel>& channel() const { return channel_; }
  template <typename Stub>
  Stub& stub() const {
    return *std::get<std::unique_ptr<Stub>>(stubs_);
  }

  // As in Call(&GraphStub::CreateGraph, request).
  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(UnaryMethod<Stub, Request, Response> method,
                                const Request& request) const {
    return Call(method, request, call_timeout_);
  }

  template <typename Stub, typename Request, typename Response>
  absl::StatusOr<Response> Call(UnaryMethod<Stub, Request, Response> method, const Request& request,
                                absl::Duration timeout) const {
    grpc::ClientContext call;
    SetDeadline(call, timeout);
    Response response;
    GG_RETURN_IF_ERROR(FromGrpc((stub<Stub>().*method)(&call, request, &response)));
    return response;
  }

  // The items of every page of a list.
  template <typename Stub, typename Request, typename Response, typename Item>
  absl::StatusOr<std::vector<Item>> List(
      UnaryMethod<Stub, Request, Response> method, Request request,
      const google::protobuf::RepeatedPtrField<Item>& (Response::*items)() const) const {
    std::vector<Item> all;
    do {
      GG_ASSIGN_OR_RETURN(const Response page, Call(method, request));
      all.insert(all.end(), (page.*items)().begin(), (page.*items)().end());
      request.set_page_token(page.next_page_token());
    } while (!request.page_token().empty());
    return all;
  }

  // Gives a streaming call the deadline that unary calls have.
  void SetDeadline(grpc::ClientContext& call) const { SetDeadline(call, call_timeout_); }

 private:
  static void SetDeadline(grpc::ClientContext& call, absl::Duration timeout);

  std::string address_;
  absl::Duration call_timeout_;
  std::shared_ptr<grpc::Channel> channel_;
  std::tuple<std::unique_ptr<ArchiveStub>, std::unique_ptr<DeviceStub>,
             std::unique_ptr<DiagnosticStub>, std::unique_ptr<GraphStub>,
             std::unique_ptr<ProgramStub>, std::unique_ptr<CapsuleStub>>
      stubs_;
};

// A request about the resource of this name.
template <typename Request>
Request Named(const std::string& name) {
  Request request;
  request.set_name(name);
  return request;
}

// A request about something in a context.
template <typename Request>
Request Within(const std::string& context) {
  Request request;
  request.set_parent(context);
  return request;
}

}  // namespace gpugraph::client
