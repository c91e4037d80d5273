#include <numeric>

#include "core/base/limits.h"
#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {
namespace {

using client::BufferOf;
using testing::Each;
using testing::ElementsAre;
using enum absl::StatusCode;

class Buffers : public OnDevice {};
GG_ON_DEVICES(Buffers, "cpu", "cuda");

TEST_P(Buffers, StartZeroedAndStreamAtAnyOffset) {
  constexpr uint64_t kCount = 1024 * 700;
  for (const v1::BufferSpec& spec : {BufferOf<int32_t>("device", kCount),
                                     BufferOf<int32_t>("host", kCount, v1::MEMORY_KIND_HOST),
                                     client::ArrayOf<int32_t>("plane", {1024, 700}),
                                     client::ArrayOf<int32_t>("cube", {32, 32, 700})}) {
    SCOPED_TRACE(spec.name());
    ASSERT_OK_AND_ASSIGN(const client::Buffer buffer, context().CreateBuffer(spec));
    ASSERT_GT(buffer.size_bytes(), 2 * kChunkBytes);
    std::vector<int32_t> expected(kCount);
    EXPECT_TRUE(buffer.Read<int32_t>().value() == expected);

    std::iota(expected.begin() + 5, expected.end() - 7, 1);
    ASSERT_OK(buffer.Write(std::vector(expected.begin() + 5, expected.end() - 7), 5));
    EXPECT_TRUE(buffer.Read<int32_t>().value() == expected);
    EXPECT_THAT(buffer.Read<int32_t>(1022, 4).value(), ElementsAre(1018, 1019, 1020, 1021));
    ASSERT_OK(buffer.WriteBytes("abc", 4095));
    EXPECT_EQ(buffer.ReadBytes(4095, 3).value(), "abc");
  }
}

TEST_P(Buffers, AWriteThatDoesNotFitChangesNothing) {
  ASSERT_OK_AND_ASSIGN(const auto buffer, context().CreateBuffer(BufferOf<uint8_t>("x", 2 << 20)));
  EXPECT_THAT(buffer.WriteBytes(std::string(2 << 20, 'x'), 1), FailsWith(kOutOfRange, "`x` holds"));
  EXPECT_THAT(buffer.ReadBytes(~uint64_t{0}, 2), FailsWith(kOutOfRange, "`x` holds"));
  EXPECT_EQ(buffer.ReadBytes().value().find('x'), std::string::npos);
}

TEST_P(Buffers, MemoryThatWasFreedComesBackZeroed) {
  for (int round = 0; round < 3; ++round) {
    ASSERT_OK_AND_ASSIGN(const auto buffer, context().CreateBuffer(BufferOf<float>("x", 64)));
    EXPECT_THAT(Read("x"), Each(0));
    ASSERT_OK(buffer.Write(std::vector<float>(64, 7)));
  }
}

TEST_P(Buffers, OneTooLargeForTheDeviceIsRefusedAndTheContextGoesOn) {
  EXPECT_THAT(context().CreateBuffer(BufferOf<uint8_t>("huge", kMaxBufferBytes)),
              FailsWith(kResourceExhausted, ""));
  EXPECT_OK(context().CreateBuffer(BufferOf<uint8_t>("huge", 1)));
}

TEST_P(Buffers, GraphsShareOneThatTheyDeclareAlike) {
  const std::string rest = R"(
buffers: [{name: x, type: f32, count: 2}]
nodes: [{name: up, kernel: {function: increment, args: [x]}}])";
  ASSERT_OK(Build("name: a" + rest).Launch());
  ASSERT_OK(Build("name: b" + rest).Launch());
  EXPECT_THAT(Read("x"), ElementsAre(2, 2));

  const auto other =
      context().CreateGraph(Yaml("{buffers: [{name: x, type: i32, count: 2}], nodes: []}"));
  EXPECT_THAT(other, FailsWith(kAlreadyExists, "declare it the same way"));
  EXPECT_THAT(other, BlamesField("graph.buffers[0].name"));
}

TEST_P(Buffers, OneInUseCannotBeDeleted) {
  client::Graph graph = Build(R"(
buffers: [{name: x, type: f32, count: 2}]
nodes: [{name: up, kernel: {function: increment, args: [x]}}])");
  ASSERT_OK_AND_ASSIGN(client::Buffer buffer, context().OpenBuffer("x"));
  EXPECT_THAT(buffer.Delete(), FailsWith(kFailedPrecondition, "The graph `g` uses `x`"));
  ASSERT_OK(graph.Delete());
  EXPECT_OK(buffer.Delete());
}

TEST_P(Buffers, AreListedInPages) {
  Build(
      "{buffers: [{name: c, type: u8, count: 1}, {name: a, type: u8, count: 1}, "
      "{name: b, type: u8, count: 1}], nodes: []}");
  auto request = client::Within<v1::ListBuffersRequest>(context().name());
  request.set_page_size(2);
  const client::Connection& daemon = SharedDaemon().connection();
  ASSERT_OK_AND_ASSIGN(auto page, daemon.Call(&client::GraphStub::ListBuffers, request));
  EXPECT_EQ(page.buffers_size(), 2);
  request.set_page_token(page.next_page_token());
  ASSERT_OK_AND_ASSIGN(page, daemon.Call(&client::GraphStub::ListBuffers, request));
  ASSERT_EQ(page.buffers_size(), 1);
  EXPECT_EQ(page.buffers(0).spec().name(), "c");
  EXPECT_EQ(page.next_page_token(), "");
}

TEST_P(Buffers, AGraphThatIsRefusedLeavesNoneBehind) {
  const auto graph = context().CreateGraph(client::GraphBuilder("g")
                                               .Add(BufferOf<float>("ramp", 2))
                                               .Add(client::Kernel("up", "increment", {"rmap"})));
  EXPECT_THAT(graph, FailsWith(kInvalidArgument, "Did you mean `ramp`?"));
  EXPECT_THAT(DetailOf(graph.status(), Detail::kField),
              testing::StartsWith("graph.nodes[0].kernel.args[0]"));
  EXPECT_EQ(DetailOf(graph.status(), Detail::kNode), "up");
  EXPECT_TRUE(context().ListBuffers().value().empty());
  EXPECT_TRUE(SharedDaemon().ListGraphs(context().name()).value().empty());
}

}  // namespace
}  // namespace gpugraph::test
