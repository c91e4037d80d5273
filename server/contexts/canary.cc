#include "server/contexts/canary.h"

#include <array>
#include <cstring>
#include <numeric>

#include "core/base/error.h"
#include "core/base/resource_name.h"
#include "server/contexts/context.h"

namespace gpugraph {
namespace {

constexpr char kCanaryId[] = "canary";
constexpr uint32_t kCanaryElements = 1024;

// It leaves 1, 2, 3 and so on in its buffer.
v1::GraphSpec CanaryGraph() {
  v1::GraphSpec spec;
  spec.set_name(kCanaryId);
  v1::BufferSpec& buffer = *spec.add_buffers();
  buffer.set_name(kCanaryId);
  buffer.set_type(v1::DATA_TYPE_U32);
  buffer.set_count(kCanaryElements);
  for (const char* function : {"iota", "increment"}) {
    v1::Node& node = *spec.add_nodes();
    node.set_name(function);
    node.mutable_kernel()->set_function(function);
    node.mutable_kernel()->add_args()->mutable_buffer()->set_buffer(kCanaryId);
  }
  return spec;
}

absl::Status RunCanaryGraph(Workspace& workspace) {
  v1::CreateGraphResponse created;
  v1::GraphSpec spec = CanaryGraph();
  GG_RETURN_IF_ERROR(workspace.graphs.Create(spec, /*instantiate=*/true, created));
  v1::Launch launch;
  launch.set_graph(created.graph().name());
  v1::LaunchResult result;
  GG_RETURN_IF_ERROR(workspace.launcher.Start(launch, result));
  GG_RETURN_IF_ERROR(workspace.launcher.Finish(launch, result));

  std::array<uint32_t, kCanaryElements> expected{};
  std::iota(expected.begin(), expected.end(), 1);
  GG_ASSIGN_OR_RETURN(const absl::string_view found,
                      workspace.resources.Read(kCanaryId, 0, sizeof(expected)));
  if (found == absl::string_view(reinterpret_cast<char*>(expected.data()), sizeof(expected))) {
    return absl::OkStatus();
  }
  return absl::DataLossError("It ran, and gave a wrong result.");
}

class ContextCanary final : public Canary {
 public:
  explicit ContextCanary(const v1::Device& device)
      : context_(
            Context::Create(ContextName(kCanaryId), device, limits_.call_time, tally_, limits_)) {}

  void Run(absl::FunctionRef<void(const absl::Status&)> report) override {
    if (!context_.ok()) return report(context_.status());
    Context& context = **context_;
    const auto finish = [&](const absl::Status& outcome) {
      // Advice on how to debug a graph is of no use here.
      const std::string ending = context.record().Describe().end_message();
      report(ending.empty() ? outcome
                            : WithMessage(outcome, ending.substr(0, ending.find(" To learn"))));
      Abort();
    };
    const auto started = [&](const absl::Status& opened) {
      opened.ok() ? context.Submit(Context::Lease::kKeep, RunCanaryGraph, finish) : finish(opened);
    };
    context.Live({}, started, /*ended=*/[] {});
  }

  void Abort() override {
    if (context_.ok()) (*context_)->End(v1::CONTEXT_STATE_DELETED, "It was deleted.");
  }

 private:
  // Its own, so that it shows in no one's figures and is bound by no one's quota.
  DeviceTally tally_;
  const Limits limits_ = {.call_time = absl::Minutes(1)};
  const absl::StatusOr<std::shared_ptr<Context>> context_;
};

}  // namespace

std::shared_ptr<Canary> NewCanary(const v1::Device& device) {
  return std::make_shared<ContextCanary>(device);
}

}  // namespace gpugraph
