#include "core/device/cpu/cpu_graph.h"

#include <atomic>
#include <chrono>
#include <deque>
#include <optional>
#include <utility>

#include "core/base/error.h"

namespace gpugraph::cpu {
namespace {

Node& NodeOf(native::Handle handle) { return *native::FromHandle<Node*>(handle); }
Body& BodyOf(native::Handle handle) { return *native::FromHandle<Body*>(handle); }

// Its instance runs the graph's own nodes, so it follows every change.
class CpuGraph final : public DeviceGraph {
 public:
  CpuGraph(Executor& executor, GraphMemoryMeter& meter) : executor_(executor), meter_(meter) {}
  ~CpuGraph() override { DropInstance(); }

  native::Handle handle() const override { return native::ToHandle(&bodies_.front()); }

  absl::StatusOr<native::Handle> CreateCondition(uint32_t default_value) override {
    conditions_.emplace_back().default_value = default_value;
    return native::ToHandle(&conditions_.back().value);
  }

  absl::StatusOr<native::Handle> CreateBody() override {
    return native::ToHandle(&bodies_.emplace_back());
  }

  absl::StatusOr<native::Handle> AddNode(native::Handle body,
                                         absl::Span<const native::Dependency> dependencies,
                                         native::Node& parameters) override {
    Node& node = nodes_.emplace_back();
    const auto adopt = [&](native::Handle& inner) {
      if (inner == 0) inner = *CreateBody();
      BodyOf(inner).container = &node;
    };
    if (auto* child = std::get_if<native::Child>(&parameters)) adopt(child->body);
    if (auto* conditional = std::get_if<native::Conditional>(&parameters)) {
      for (native::Handle& inner : conditional->bodies) adopt(inner);
    }
    if (auto* alloc = std::get_if<native::Alloc>(&parameters)) {
      GG_ASSIGN_OR_RETURN(auto memory, Memory::Allocate(alloc->size_bytes));
      alloc->address = memory->handle();
      allocations_.push_back(std::move(memory));
    }
    node.parameters = parameters;
    node.body = &BodyOf(body);
    node.body->nodes.push_back(&node);
    node.dependencies.assign(dependencies.begin(), dependencies.end());
    for (const native::Dependency& edge : dependencies)
      NodeOf(edge.node).dependents.push_back(&node);
    return native::ToHandle(&node);
  }

  absl::Status SetNode(native::Handle handle, const native::Node& node) override {
    NodeOf(handle).parameters = node;
    return absl::OkStatus();
  }

  absl::Status GetNode(native::Handle handle, native::Node& node) const override {
    node = NodeOf(handle).parameters;
    return absl::OkStatus();
  }

  absl::Status GetDependencies(native::Handle node,
                               std::vector<native::Dependency>& dependencies) const override {
    dependencies = NodeOf(node).dependencies;
    return absl::OkStatus();
  }

  absl::StatusOr<uint32_t> CountDependents(native::Handle node) const override {
    return NodeOf(node).dependents.size();
  }

  absl::StatusOr<std::vector<native::Handle>> GetNodes(native::Handle body) const override {
    std::vector<native::Handle> nodes;
    for (const Node* node : BodyOf(body).nodes) nodes.push_back(native::ToHandle(node));
    return nodes;
  }

  absl::StatusOr<std::vector<native::Handle>> GetRoots(native::Handle body) const override {
    std::vector<native::Handle> roots = *GetNodes(body);
    std::erase_if(roots, [](native::Handle node) { return !NodeOf(node).dependencies.empty(); });
    return roots;
  }

  absl::StatusOr<uint64_t> CountEdges(native::Handle body) const override {
    uint64_t edges = 0;
    for (const Node* node : BodyOf(body).nodes) edges += node->dependencies.size();
    return edges;
  }

  absl::Status Instantiate(native::Handle& /*culprit*/) override {
    instance_.emplace();
    for (Node& node : nodes_) node.enabled = true;
    return absl::OkStatus();
  }

  void DropInstance() override {
    instance_.reset();
    meter_.Release(handle());
  }

  absl::Status UpdateNode(native::Handle /*handle*/, const native::Node& /*node*/) override {
    return absl::OkStatus();
  }

  absl::Status UpdateAll() override { return absl::OkStatus(); }

  absl::Status SetEnabled(native::Handle node, bool enabled) override {
    NodeOf(node).enabled = enabled;
    return absl::OkStatus();
  }

  absl::Status Upload() override {
    uint64_t bytes = 0;
    for (const auto& memory : allocations_) bytes += memory->size();
    meter_.Use(handle(), bytes);
    return absl::OkStatus();
  }

  absl::StatusOr<absl::Duration> Launch(uint32_t repeat) override {
    const auto start = std::chrono::steady_clock::now();
    for (uint32_t i = 0; i < repeat; ++i) GG_RETURN_IF_ERROR(RunOnce(nullptr));
    return absl::FromChrono(std::chrono::steady_clock::now() - start);
  }

  absl::StatusOr<std::vector<std::vector<DeviceRun>>> Time(
      uint32_t launches, absl::FunctionRef<absl::Status()> instantiate) override {
    GG_RETURN_IF_ERROR(instantiate());
    std::vector<std::vector<DeviceRun>> timed(launches);
    size_t total = 0;
    for (std::vector<DeviceRun>& runs : timed) {
      GG_RETURN_IF_ERROR(RunOnce(&runs));
      GG_RETURN_IF_ERROR(CheckTimedRuns(total += runs.size()));
    }
    return timed;
  }

 private:
  struct Condition {
    std::atomic<uint32_t> value;
    uint32_t default_value = 0;
  };

  absl::Status RunOnce(std::vector<DeviceRun>* runs) {
    GG_RETURN_IF_ERROR(Upload());
    for (Condition& condition : conditions_) condition.value = condition.default_value;
    if (executor_.Run(bodies_.front(), runs)) return absl::OkStatus();
    return With(absl::AbortedError("an illegal memory access was encountered (SIGSEGV)"),
                Detail::kReason, kKernelFault);
  }

  Executor& executor_;
  GraphMemoryMeter& meter_;
  // Deques, as their elements' addresses are the handles.
  std::deque<Body> bodies_{1};
  std::deque<Node> nodes_;
  std::deque<Condition> conditions_;
  std::vector<std::unique_ptr<Memory>> allocations_;
  Counted counted_;
  std::optional<Counted> instance_;
};

}  // namespace

std::unique_ptr<DeviceGraph> MakeGraph(Executor& executor, GraphMemoryMeter& meter) {
  return std::make_unique<CpuGraph>(executor, meter);
}

}  // namespace gpugraph::cpu
