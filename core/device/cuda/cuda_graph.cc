#include "core/device/cuda/cuda_graph.h"

#include <algorithm>

#include "absl/cleanup/cleanup.h"
#include "absl/container/flat_hash_set.h"
#include "core/base/limits.h"
#include "core/device/cuda/disabled_memsets.h"
#include "core/device/cuda/driver/instance_numbers.h"
#include "core/device/cuda/driver/node_reader.h"
#include "core/device/cuda/driver/tracer.h"
#include "core/device/cuda/node_writer.h"
#include "core/device/ruin.h"
#include "core/native/cuda_errors.h"

namespace gpugraph::cuda {
namespace {

using OwnedGraph = Owned<CUgraph, &DriverApi::cuGraphDestroy>;

CUgraphNode AsNode(native::Handle handle) { return native::FromHandle<CUgraphNode>(handle); }
CUgraph AsGraph(native::Handle handle) { return native::FromHandle<CUgraph>(handle); }

absl::StatusOr<OwnedGraph> NewGraph() {
  CUgraph graph = nullptr;
  GG_CU_OR_RETURN(cuGraphCreate, &graph, 0);
  return OwnedGraph(graph);
}

class CudaGraph final : public DeviceGraph {
 public:
  CudaGraph(const GpuContext& gpu, OwnedGraph graph) : gpu_(gpu), graph_(std::move(graph)) {}
  ~CudaGraph() override { DropInstance(); }

  native::Handle handle() const override { return native::ToHandle(graph_.get()); }

  // Handles made on the top level work in every body.
  absl::StatusOr<native::Handle> CreateCondition(uint32_t default_value) override {
    CUgraphConditionalHandle condition = 0;
    GG_CU_OR_RETURN(cuGraphConditionalHandleCreate, &condition, graph_.get(), gpu_.context,
                    default_value, CU_GRAPH_COND_ASSIGN_DEFAULT);
    return condition;
  }

  absl::StatusOr<native::Handle> CreateBody() override {
    GG_ASSIGN_OR_RETURN(OwnedGraph body, NewGraph());
    const native::Handle handle = native::ToHandle(body.get());
    loose_bodies_[handle] = std::move(body);
    return handle;
  }

  absl::StatusOr<native::Handle> AddNode(native::Handle body,
                                         absl::Span<const native::Dependency> dependencies,
                                         native::Node& node) override {
    GG_RETURN_IF_ERROR(Prepare(node));
    NodeParams params = ParamsOf(node);
    OwnedGraph empty_child;
    if (auto* child = std::get_if<native::Child>(&node); child != nullptr && child->body == 0) {
      // Drivers before 12.9 can only clone a child. Its nodes are then added to the clone.
      GG_ASSIGN_OR_RETURN(empty_child, NewGraph());
      params.get()->graph = {empty_child.get(), CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE};
    }
    absl::InlinedVector<CUgraphNode, 4> from;
    absl::InlinedVector<CUgraphEdgeData, 4> data;
    for (const native::Dependency& edge : dependencies) {
      from.push_back(AsNode(edge.node));
      data.push_back({static_cast<uint8_t>(edge.from_port), static_cast<uint8_t>(edge.to_port),
                      static_cast<uint8_t>(edge.type)});
    }
    CUgraphNode added = nullptr;
    GG_CU_OR_RETURN(cuGraphAddNode_v2, &added, AsGraph(body), from.data(), data.data(), from.size(),
                    params.get());
    disabled_memsets_.Remember(native::ToHandle(added), node);
    GG_RETURN_IF_ERROR(FinishAdding(added, *params.get(), node));
    return native::ToHandle(added);
  }

  absl::Status SetNode(native::Handle handle, const native::Node& node) override {
    GG_RETURN_IF_ERROR(Prepare(node));
    reader_.ForgetFunctions();
    NodeParams params = ParamsOf(node);
    GG_CU_OR_RETURN(cuGraphNodeSetParams, AsNode(handle), params.get());
    disabled_memsets_.Remember(handle, node);
    return absl::OkStatus();
  }

  absl::Status GetNode(native::Handle handle, native::Node& node) const override {
    GG_RETURN_IF_ERROR(reader_.Read(AsNode(handle), node));
    if (std::holds_alternative<native::Conditional>(node)) node = conditionals_.at(handle);
    disabled_memsets_.Recall(handle, node);
    return absl::OkStatus();
  }

  absl::Status GetDependencies(native::Handle node,
                               std::vector<native::Dependency>& dependencies) const override {
    return ReadDependencies(AsNode(node), dependencies);
  }

  absl::StatusOr<uint32_t> CountDependents(native::Handle node) const override {
    return ReadDependentCount(node);
  }

  absl::StatusOr<std::vector<native::Handle>> GetNodes(native::Handle body) const override {
    return ReadNodes(body);
  }

  absl::StatusOr<std::vector<native::Handle>> GetRoots(native::Handle body) const override {
    return ReadRoots(body);
  }

  absl::StatusOr<uint64_t> CountEdges(native::Handle body) const override {
    size_t count = 0;
    GG_CU_OR_RETURN(cuGraphGetEdges_v2, AsGraph(body), nullptr, nullptr, nullptr, &count);
    return count;
  }

  absl::Status Instantiate(native::Handle& culprit) override {
    CUDA_GRAPH_INSTANTIATE_PARAMS params{};
    // Without this, an allocation that is never freed fails the second launch.
    if (!unfreed_.empty()) params.flags |= CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH;
    if (has_priorities_) params.flags |= CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY;
    CUgraphExec instance = nullptr;
    const absl::Status status =
        GG_CU(cuGraphInstantiateWithParams, &instance, graph_.get(), &params);
    culprit = native::ToHandle(params.hErrNode_out);
    if (status.ok()) instance_ = OwnedInstance(instance);
    return status;
  }

  void DropInstance() override {
    // What the last launch allocated outlives the instance, and then nothing could free it.
    left_by_launch_.clear();
    instance_ = {};
  }

  absl::Status UpdateNode(native::Handle handle, const native::Node& node) override {
    NodeParams params = ParamsOf(node);
    return GG_CU(cuGraphExecNodeSetParams, instance_.get(), AsNode(handle), params.get());
  }

  absl::Status UpdateAll() override {
    CUgraphExecUpdateResultInfo outcome{};
    return GG_CU(cuGraphExecUpdate, instance_.get(), graph_.get(), &outcome);
  }

  absl::Status SetEnabled(native::Handle node, bool enabled) override {
    return GG_CU(cuGraphNodeSetEnabled, instance_.get(), AsNode(node), enabled ? 1 : 0);
  }

  absl::Status Upload() override {
    GG_CU_OR_RETURN(cuGraphUpload, instance_.get(), gpu_.stream);
    return GG_CU(cuStreamSynchronize, gpu_.stream);
  }

  absl::StatusOr<absl::Duration> Launch(uint32_t repeat) override {
    absl::Status queued = GG_CU(cuEventRecord, gpu_.launch_start, gpu_.stream);
    const bool began = queued.ok();
    for (uint32_t i = 0; i < repeat && queued.ok(); ++i) {
      queued = GG_CU(cuGraphLaunch, instance_.get(), gpu_.stream);
    }
    if (queued.ok()) queued = GG_CU(cuEventRecord, gpu_.launch_end, gpu_.stream);
    // Any error that the wait reports is one that ruins the context.
    if (const CUresult ran = Driver().cuStreamSynchronize(gpu_.stream); ran != CUDA_SUCCESS) {
      return began ? KernelFault(ran) : Ruined(queued);
    }
    GG_RETURN_IF_ERROR(queued);
    if (left_by_launch_.empty()) {
      for (const CUdeviceptr address : unfreed_) left_by_launch_.emplace_back(address);
    }
    float milliseconds = 0;
    GG_CU_OR_RETURN(ElapsedTime, &milliseconds, gpu_.launch_start, gpu_.launch_end);
    return absl::Milliseconds(milliseconds);
  }

  absl::StatusOr<std::vector<std::vector<DeviceRun>>> Time(
      uint32_t launches, absl::FunctionRef<absl::Status()> instantiate) override {
    if (gpu_.meter != nullptr) {
      return absl::FailedPreconditionError("A context that measures accesses cannot be profiled.");
    }
    GG_ASSIGN_OR_RETURN(const std::vector<NumberedNode> numbered,
                        NumberAsInstance(*this, handle()));
    GG_ASSIGN_OR_RETURN(const auto tracer, Tracer::Start());
    const absl::Cleanup drop_before_tracer = [this] { DropInstance(); };
    GG_RETURN_IF_ERROR(instantiate());
    std::vector<std::vector<DeviceRun>> timed(launches);
    size_t total = 0;
    for (std::vector<DeviceRun>& runs : timed) {
      // One by one, as the records of bodies do not say which launch they belong to.
      GG_RETURN_IF_ERROR(Launch(1).status());
      GG_ASSIGN_OR_RETURN(const std::vector<TracedRun> traced, tracer->Take());
      GG_RETURN_IF_ERROR(CheckTimedRuns(total += traced.size()));
      GG_ASSIGN_OR_RETURN(runs, MatchRuns(numbered, traced));
    }
    return timed;
  }

  absl::Status Measure(absl::FunctionRef<absl::Status()> launch, LaunchMeasures& seen) override {
    if (gpu_.meter == nullptr) return DeviceGraph::Measure(launch, seen);
    gpu_.meter->Begin(gpu_.stream, kMaxNodes, /*measure=*/true);
    const absl::Status launched = launch();
    const bool bad_access = native::IsOfWrongAddress(DetailOf(launched, Detail::kCudaError));
    seen.kernels = gpu_.meter->End([&](size_t /*digest*/) { return bad_access; });
    if (bad_access) seen.at_bad_access = gpu_.meter->LastRunning();
    Driver().cuStreamSynchronize(gpu_.stream);
    std::vector<meter::Measurement> done = gpu_.meter->Collect();
    const absl::Status problem = gpu_.meter->TakeProblem();
    GG_RETURN_IF_ERROR(launched);
    GG_RETURN_IF_ERROR(problem);
    if (done.empty()) return absl::InternalError("The launch was not measured.");
    seen.kernels = std::move(done.back().kernels);
    return absl::OkStatus();
  }

 private:
  using OwnedInstance = Owned<CUgraphExec, &DriverApi::cuGraphExecDestroy>;

  static absl::Status KernelFault(CUresult result) {
    const char* meaning = nullptr;
    Driver().cuGetErrorString(result, &meaning);
    const std::string name = DetailOf(Failure(result, ""), Detail::kCudaError);
    const absl::Status status =
        absl::AbortedError(absl::StrCat(meaning == nullptr ? "" : meaning, " (", name, ")"));
    return With(With(status, Detail::kCudaError, name), Detail::kReason, kKernelFault);
  }

  NodeParams ParamsOf(const native::Node& node) const {
    return {disabled_memsets_.ForDriver(node), gpu_.context, gpu_.device};
  }

  absl::Status Prepare(const native::Node& node) {
    GG_RETURN_IF_ERROR(disabled_memsets_.Prepare(node));
    const auto* kernel = std::get_if<native::Kernel>(&node);
    return kernel == nullptr ? absl::OkStatus()
                             : AllowLaunch(*kernel, gpu_.description.capabilities());
  }

  absl::Status FinishAdding(CUgraphNode added, const CUgraphNodeParams& params,
                            native::Node& node) {
    if (const auto* kernel = std::get_if<native::Kernel>(&node)) {
      has_priorities_ |= kernel->priority != 0;
      return SetKernelAttributes(added, *kernel);
    }
    if (auto* alloc = std::get_if<native::Alloc>(&node)) {
      alloc->address = params.alloc.dptr;
      unfreed_.insert(alloc->address);
    } else if (const auto* free = std::get_if<native::Free>(&node)) {
      unfreed_.erase(free->address);
    } else if (auto* conditional = std::get_if<native::Conditional>(&node)) {
      std::transform(params.conditional.phGraph_out,
                     params.conditional.phGraph_out + conditional->bodies.size(),
                     conditional->bodies.begin(), native::ToHandle<CUgraph_st>);
      conditionals_[native::ToHandle(added)] = *conditional;
    } else if (const auto* child = std::get_if<native::Child>(&node)) {
      if (auto moved = loose_bodies_.extract(child->body)) moved.mapped().Disown();
      return reader_.Read(added, node);
    }
    return absl::OkStatus();
  }

  const GpuContext& gpu_;
  DisabledMemsets disabled_memsets_;
  OwnedGraph graph_;
  absl::flat_hash_map<native::Handle, OwnedGraph> loose_bodies_;
  // CUDA 13.0 has no call that returns a conditional node's parameters.
  absl::flat_hash_map<native::Handle, native::Conditional> conditionals_;
  absl::flat_hash_set<CUdeviceptr> unfreed_;
  bool has_priorities_ = false;
  mutable NodeReader reader_;
  OwnedInstance instance_;
  std::vector<Owned<CUdeviceptr, &DriverApi::cuMemFree>> left_by_launch_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<DeviceGraph>> MakeGraph(const GpuContext& gpu) {
  GG_ASSIGN_OR_RETURN(OwnedGraph graph, NewGraph());
  return std::make_unique<CudaGraph>(gpu, std::move(graph));
}

}  // namespace gpugraph::cuda
