// Debugging a user's own kernels through the daemon, and the types that they take.
#include "client/graph_file/load_graph.h"
#include "core/base/limits.h"
#include "tests/support/daemon/daemon.h"
#include "tests/support/paths.h"

namespace gpugraph::test {
namespace {

using client::Kernel;
using testing::ElementsAre;
using testing::HasSubstr;

class Halves : public OnDevice {
 protected:
  template <typename T>
  void ExpectArithmetic(float rounded) {
    ASSERT_OK_AND_ASSIGN(
        const client::Graph graph,
        context().CreateGraph(client::GraphBuilder("g")
                                  .Add(client::BufferOf<T>("x", 4))
                                  .Add(client::BufferWith<T>("y", {T(1), T(1), T(1), T(1)}))
                                  .Add(client::BufferOf<T>("total", 1))
                                  .AddVariable("a", 0.5)
                                  .Add(Kernel("ramp", "iota", {"x"}))
                                  .Add(Kernel("combine", "axpy", {client::Var("a"), "x", "y"}))
                                  .Add(Kernel("add up", "sum", {"y", "total"}))
                                  .Add(Kernel("round", "fill", {0.1, "x"}))));
    ASSERT_OK(graph.Launch());
    EXPECT_THAT(Read<T>("y"), ElementsAre(1, 1.5, 2, 2.5));
    EXPECT_THAT(Read<T>("total"), ElementsAre(7));
    EXPECT_EQ(Read<T>("x").at(3), rounded);
  }
};
GG_ON_DEVICES(Halves, "cpu", "cuda");

TEST_P(Halves, F16) { ExpectArithmetic<Float16>(0.0999755859375F); }
TEST_P(Halves, Bf16) { ExpectArithmetic<BFloat16>(0.10009765625F); }

class LoadedFiles : public OnDevice {};
GG_ON_DEVICES(LoadedFiles, "cpu", "cuda");

TEST_P(LoadedFiles, RunAsTheCommandRunsThemAndErrorsHaveTheirLines) {
  ASSERT_OK_AND_ASSIGN(const client::Graph graph,
                       client::LoadGraph(context(), ExamplePath("graphs/heat.yaml")));
  EXPECT_GT(graph.Launch()->loops(0).passes(), 1);
  const TempDir folder;
  const std::string wrong =
      folder.Write("a.yaml", "nodes:\n- {name: a, kernel: {function: sleep, args: [0.5]}}");
  EXPECT_THAT(
      client::LoadGraph(context(), wrong),
      FailsWith(absl::StatusCode::kInvalidArgument,
                "a.yaml:2: Node `a`: The 1st argument of `sleep`, `microseconds`: 0.5 is not"));
}

class OwnKernels : public OnDevice {
 protected:
  // In a context of its own, which may end.
  absl::StatusOr<v1::LaunchResult> Run(const std::string& body, int count,
                                       v1::LaunchMode mode = {}) {
    graph_.reset();
    own_ = SharedDaemon()
               .CreateContext(
                   {.device = device(), .measure_accesses = mode == v1::LAUNCH_MODE_MEASURED})
               .value();
    const std::string source =
        "#include <cassert>\n#include <cstdio>\n__global__ void k(double* x, int n) { " + body +
        " }";
    graph_ = own_->CreateGraph(client::GraphBuilder("g")
                                   .Add(client::BufferOf<double>("a", 1000))
                                   .Add(client::BufferOf<double>("b", 1000))
                                   .Add(client::SourceModule("m", source))
                                   .Add(Kernel("mine", "k", {"a", count}).From("m").Block(1)))
                 .value();
    return graph_->Launch({.mode = mode});
  }

  std::optional<client::Context> own_;
  std::optional<client::Graph> graph_;
};
GG_ON_DEVICES(OwnKernels, "cuda");

TEST_P(OwnKernels, WhatTheyPrintComesWithTheResultOnceAndBounded) {
  constexpr char kPrints[] =
      R"(if (x[0]++ == 0) for (int i = 0; i < n; ++i) printf("line %d of the kernel's output\n", i);)";
  EXPECT_EQ(Run(kPrints, 1)->output(), "line 0 of the kernel's output\n");
  EXPECT_EQ(graph_->Launch()->output(), "");
  const std::string much = Run(kPrints, 3000)->output();
  EXPECT_LE(much.size(), kMaxOutputBytes);
  EXPECT_THAT(much, testing::AllOf(HasSubstr("left out]"), HasSubstr("line 2999 ")));
}

TEST_P(OwnKernels, AnAssertsTextComesWithTheFaultAndStaysOutOfTheContext) {
  const absl::Status status = Run("assert(n < 5);", 7).status();
  EXPECT_EQ(DetailOf(status, Detail::kReason), kKernelFault);
  EXPECT_THAT(DetailOf(status, Detail::kOutput), HasSubstr("n < 5"));
  EXPECT_THAT(own_->Info()->DebugString(), testing::Not(HasSubstr("n < 5")));
}

TEST_P(OwnKernels, AMeasuredOverrunIsOutOfBoundsEvenIfItFaults) {
  ASSERT_OK(Run("x[999] = 1;\nfor (int i = 0; i < n; ++i) x[i] += 7;\nx[0] = 2;", 1100,
                v1::LAUNCH_MODE_MEASURED));
  EXPECT_THAT(graph_->Check()->DebugString(),
              testing::AllOf(HasSubstr("write 800 bytes past the end of `a`"), HasSubstr(" of b."),
                             HasSubstr("index at m:4 ")));
  const absl::Status fault =
      Run("x[0] = 1;\n\nx[n] = 7;", 1 << 30, v1::LAUNCH_MODE_MEASURED).status();
  EXPECT_EQ(DetailOf(fault, Detail::kNode), "mine");
  EXPECT_THAT(std::string(fault.message()),
              testing::AllOf(HasSubstr("past the end of `a`"), HasSubstr("index at m:5 ")));
}

TEST_P(OwnKernels, AStructHoldsPointersVariablesAndHalves) {
  const client::Graph graph = Build(R"(
      modules:
        - name: m
          source: |
            #include <cuda_fp16.h>
            struct Job { __half by; __half* x; int n; };
            __global__ void k(Job job, __half plus) { job.x[job.n] = __hfma(job.x[0], job.by, plus); }
      buffers: [{name: x, type: f16, data: [3, 0]}]
      variables: [{name: by, value: 2}]
      nodes:
        - name: k
          kernel: {module: m, function: k, block: 1, args: [{struct: {by: {f16: by}, x: x, n: {i32: 1}}}, 0.5]})");
  ASSERT_OK(graph.Launch());
  EXPECT_THAT(Read<Float16>("x"), ElementsAre(3, 6.5));
  EXPECT_EQ(graph.Launch({.variables = {{"by", 4}}})->update().method(),
            v1::UPDATE_METHOD_IN_PLACE);
  EXPECT_THAT(Read<Float16>("x"), ElementsAre(3, 12.5));
}

}  // namespace
}  // namespace gpugraph::test
