#include "server/rpc/streams.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/resource_name.h"
#include "core/base/text.h"

namespace gpugraph {
namespace {

class BufferWriter final : public WriteReactor {
 public:
  BufferWriter(Registry& registry, v1::WriteBufferResponse& response)
      : registry_(registry), response_(response) {
    StartRead(&chunk_);
  }

  void OnReadDone(bool ok) override {
    if (!ok) return Finish(ToGrpc(CheckWhole()));
    if (context_ == nullptr) {
      auto context = registry_.FindOwner(chunk_.name(), kBuffers);
      if (!context.ok()) return Finish(ToGrpc(InField("name", context.status())));
      context_ = *std::move(context);
      id_ = std::string(ShortName(chunk_.name()));
      offset_ = chunk_.offset();
      if (chunk_.has_total_bytes()) total_ = chunk_.total_bytes();
    }
    context_->Submit(
        Context::Lease::kRenew, [this](Workspace& workspace) { return Write(workspace.resources); },
        [this](const absl::Status& status) {
          status.ok() ? StartRead(&chunk_) : Finish(ToGrpc(status));
        });
  }

  void OnDone() override { delete this; }

 private:
  absl::Status Write(Resources& resources) {
    const uint64_t written = response_.written_bytes();
    if (total_) {
      GG_RETURN_IF_ERROR(resources.CheckRange(id_, offset_, total_).status());
      if (chunk_.data().size() > *total_ - written) {
        return InvalidField("total_bytes", "The chunks hold more than the ", Count(*total_, "byte"),
                            " that were announced.");
      }
    }
    GG_RETURN_IF_ERROR(resources.Write(id_, offset_ + written, chunk_.data()));
    response_.set_written_bytes(written + chunk_.data().size());
    return absl::OkStatus();
  }

  absl::Status CheckWhole() const {
    if (context_ == nullptr) return InvalidField("name", "The stream ended with no chunk.");
    if (!total_ || *total_ == response_.written_bytes()) return absl::OkStatus();
    return InvalidField("total_bytes", "The stream ended after ",
                        Grouped(response_.written_bytes()), " of its ", Count(*total_, "byte"),
                        ". Those were written.");
  }

  Registry& registry_;
  v1::WriteBufferResponse& response_;
  v1::WriteBufferRequest chunk_;
  std::shared_ptr<Context> context_;
  std::string id_;
  uint64_t offset_ = 0;
  std::optional<uint64_t> total_;
};

class BufferReader final : public ReadReactor {
 public:
  BufferReader(Registry& registry, const v1::ReadBufferRequest& request)
      : id_(ShortName(request.name())), offset_(request.offset()) {
    if (request.has_size_bytes()) remaining_ = request.size_bytes();
    auto context = registry.FindOwner(request.name(), kBuffers);
    if (!context.ok()) {
      Finish(ToGrpc(InField("name", context.status())));
      return;
    }
    context_ = *std::move(context);
    ReadNext();
  }

  void OnWriteDone(bool ok) override { ok ? ReadNext() : Finish(grpc::Status::CANCELLED); }
  void OnDone() override { delete this; }

 private:
  void ReadNext() {
    context_->Submit(
        Context::Lease::kKeep, [this](Workspace& workspace) { return Read(workspace.resources); },
        [this](const absl::Status& status) {
          if (!status.ok() || chunk_.data().empty()) return Finish(ToGrpc(status));
          if (remaining_ != 0) return StartWrite(&chunk_);
          StartWriteAndFinish(&chunk_, {}, grpc::Status::OK);
        });
  }

  absl::Status Read(Resources& resources) {
    GG_ASSIGN_OR_RETURN(const uint64_t wanted, resources.CheckRange(id_, offset_, remaining_));
    const uint64_t size = std::min<uint64_t>(wanted, kChunkBytes);
    GG_RETURN_IF_ERROR(resources.Read(id_, offset_, size, *chunk_.mutable_data()));
    offset_ += size;
    remaining_ = wanted - size;
    return absl::OkStatus();
  }

  std::shared_ptr<Context> context_;
  const std::string id_;
  uint64_t offset_;
  std::optional<uint64_t> remaining_;
  v1::ReadBufferResponse chunk_;
};

class LaunchStream final : public LaunchReactor {
 public:
  LaunchStream(Registry& registry, Call& call) : registry_(registry), call_(call) {
    StartRead(&request_);
  }

  void OnReadDone(bool ok) override {
    if (!ok) return Finish(grpc::Status::OK);
    response_.Clear();
    ServeLaunch(registry_, call_, request_.launch(), *response_.mutable_result(),
                [this](const absl::Status& status) {
                  status.ok() ? StartWrite(&response_) : Finish(ToGrpc(status));
                });
  }

  void OnWriteDone(bool ok) override {
    ok ? StartRead(&request_) : Finish(grpc::Status::CANCELLED);
  }
  void OnDone() override { delete this; }

 private:
  Registry& registry_;
  Call& call_;
  v1::StreamLaunchesRequest request_;
  v1::StreamLaunchesResponse response_;
};

}  // namespace

WriteReactor* NewBufferWriter(Registry& registry, v1::WriteBufferResponse& response) {
  return new BufferWriter(registry, response);
}

ReadReactor* NewBufferReader(Registry& registry, const v1::ReadBufferRequest& request) {
  return new BufferReader(registry, request);
}

LaunchReactor* NewLaunchStream(Registry& registry, Call& call) {
  return new LaunchStream(registry, call);
}

void ServeLaunch(Registry& registry, Call& call, const v1::Launch& launch, v1::LaunchResult& result,
                 Done done) {
  const auto context = registry.FindOwner(launch.graph(), kGraphs);
  if (!context.ok()) return done(InField("launch.graph", context.status()));
  (*context)->Launch(
      launch, result, [&call] { return call.IsCancelled(); },
      [done = std::move(done)](absl::Status status) mutable {
        done(InBlamedField("launch", std::move(status)));
      });
}

}  // namespace gpugraph
