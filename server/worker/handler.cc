#include "server/worker/handler.h"

#include <utility>

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/device/cpu/cpu_device.h"
#include "core/device/cuda/cuda_device.h"
#include "core/device/ruin.h"
#include "core/device/trail.h"

namespace gpugraph {

#ifndef GPUGRAPH_HAS_CUDA
absl::StatusOr<std::vector<v1::Device>> cuda::Probe() {
  if (!HostHasGpu()) return std::vector<v1::Device>();
  return absl::FailedPreconditionError("This gpugraph was built without the CUDA toolkit.");
}

absl::StatusOr<std::unique_ptr<Device>> cuda::Open(const v1::Device& /*described*/,
                                                   const CompileLimits& /*limits*/,
                                                   bool /*measure_accesses*/) {
  return absl::InternalError("There is no cuda device to open.");
}
#endif

absl::Status Handler::Handle(const internal::WorkerRequest& request, internal::WorkerReply& reply) {
  absl::Status status = Dispatch(request, reply);
  if (request.timeout_nanos() != 0) {
    std::string text = output_.Take(status.ok() ? kMaxOutputBytes : kMaxFailureOutputBytes);
    if (!text.empty()) {
      status = With(std::move(status), Detail::kOutput, text);
      reply.mutable_result()->set_output(std::move(text));
    }
  }
  return inventory_ ? NoticeRuin(std::move(status)) : status;
}

absl::Status Handler::Dispatch(const internal::WorkerRequest& request,
                               internal::WorkerReply& reply) {
  using Request = internal::WorkerRequest;
  const std::string& name = request.name();
  switch (request.call_case()) {
    case Request::kProbe: {
      GG_ASSIGN_OR_RETURN(const std::vector<v1::Device> devices, cuda::Probe());
      reply.mutable_devices()->Add(devices.begin(), devices.end());
      break;
    }
    case Request::kOpen:
      return Open(request.open());
    case Request::kGetUsage:
      return GetUsage(request.get_usage(), *reply.mutable_usage());
    case Request::kCreateBuffer:
      return inventory_->CreateBuffer(request.create_buffer());
    case Request::kDeleteBuffer:
      inventory_->DeleteBuffer(name);
      break;
    case Request::kWrite:
    case Request::kRead:
      return Transfer(request);
    case Request::kLoadModule:
      GG_RETURN_IF_ERROR(output_.Capture());
      return inventory_->LoadModule(request.load_module(), *reply.mutable_module());
    case Request::kCheckModule:
      return inventory_->device()
          .LoadModule(request.check_module(), *reply.mutable_module())
          .status();
    case Request::kDeleteModule:
      inventory_->DeleteModule(name);
      break;
    case Request::kApply:
      return Apply(request, reply);
    case Request::kInstantiate:
      return graphs_.at(name).Instantiate(request.instantiate());
    case Request::kLaunch:
      return Launch(graphs_.at(name), request, reply);
    case Request::kTime:
      return graphs_.at(name).Time(request.time(), absl::Nanoseconds(request.timeout_nanos()),
                                   *reply.mutable_timeline());
    case Request::kReadBack: {
      GG_ASSIGN_OR_RETURN(ReadGraph read, graphs_.at(name).ReadBack(expose_addresses_));
      reply.set_snapshot(std::move(read.snapshot));
      *reply.mutable_summary() = read.summary;
      break;
    }
    case Request::kDeleteGraph:
      graphs_.erase(name);
      break;
    case Request::kCapsule:
      return OnCapsule(request, reply);
    case Request::CALL_NOT_SET:
      return absl::InternalError("gpugraph-worker is not from the same build as gpugraphd.");
  }
  return absl::OkStatus();
}

absl::Status Handler::Open(const internal::WorkerRequest::Open& open) {
  const bool gpu = open.device().kind() == v1::DEVICE_KIND_CUDA;
  const cuda::CompileLimits limits{absl::Nanoseconds(open.compile_time_nanos()),
                                   open.compile_memory_bytes()};
  GG_ASSIGN_OR_RETURN(
      auto device, gpu ? cuda::Open(open.device(), limits, open.measure_accesses()) : cpu::Open());
  inventory_.emplace(std::move(device));
  expose_addresses_ = open.expose_addresses();
  baseline_ = ProcessObjectCounts();
  return absl::OkStatus();
}

absl::Status Handler::GetUsage(bool trim, v1::Usage& usage) {
  if (trim) GG_RETURN_IF_ERROR(inventory_->device().TrimGraphMemory());
  GG_ASSIGN_OR_RETURN(*usage.mutable_graph_memory(), inventory_->device().GetGraphMemory());
  usage.set_buffer_bytes(inventory_->buffer_bytes());
  usage.set_objects_created(ProcessObjectCounts().created - baseline_.created);
  usage.set_objects_released(ProcessObjectCounts().released - baseline_.released);
  return absl::OkStatus();
}

absl::Status Handler::Transfer(const internal::WorkerRequest& request) {
  GG_ASSIGN_OR_RETURN(const Inventory::Buffer* buffer, inventory_->FindBuffer(request.name()));
  if (request.has_write()) {
    return buffer->memory->Write(request.write().offset(), request.write().data());
  }
  const absl::Span<char> data = window_.first(request.read().size());
  // Only a large read repays the pinning.
  if (data.size() == window_.size() && !std::exchange(window_pinned_, true)) {
    inventory_->device().Pin(window_);
  }
  return buffer->memory->Read(request.read().offset(), data);
}

absl::Status Handler::Apply(const internal::WorkerRequest& request, internal::WorkerReply& reply) {
  const internal::WorkerRequest::Apply& apply = request.apply();
  const auto kind = static_cast<PlanKind>(apply.kind());
  const auto [entry, is_new] = graphs_.try_emplace(request.name(), *inventory_);
  LiveGraph& graph = entry->second;
  const std::shared_ptr<v1::Snapshot> plan = graph.NewPlan(kind);
  const absl::Status status =
      plan->ParseFromString(apply.plan())
          ? graph.Apply(kind, plan, apply.instance(), *reply.mutable_update())
          : absl::InternalError("The worker cannot read its plan.");
  if (!status.ok() && is_new) graphs_.erase(entry);
  if (!status.ok() || kind != PlanKind::kValues) return status;

  v1::Snapshot& values = *reply.mutable_values();
  for (const v1::SnapshotNode& node : plan->nodes()) values.add_nodes()->set_id(node.id());
  // The change stands. Without these values, the daemon reads the whole graph back.
  if (!graph.ReadValues(expose_addresses_, values).ok()) reply.clear_values();
  return status;
}

absl::Status Handler::Launch(LiveGraph& graph, const internal::WorkerRequest& request,
                             internal::WorkerReply& reply) {
  v1::LaunchResult& result = *reply.mutable_result();
  const uint32_t repeat = request.launch().repeat();
  const absl::Duration timeout = absl::Nanoseconds(request.timeout_nanos());
  switch (request.launch().mode()) {
    case v1::LAUNCH_MODE_SERIAL:
      return graph.LaunchSerially(repeat, timeout, result);
    case v1::LAUNCH_MODE_MEASURED:
      return graph.Measure(timeout, result);
    case v1::LAUNCH_MODE_TRAIL:
      return LaunchWithTrail(*inventory_, graph.plan(), repeat, timeout, result,
                             *reply.mutable_fault());
    default:
      return graph.Launch(repeat, timeout, result);
  }
}

}  // namespace gpugraph
