#include "client/cpp/graph_builder.h"
#include "tests/support/text_proto.h"

namespace gpugraph::client {
namespace {

void ExpectNode(const v1::Node& built, const std::string& text) {
  EXPECT_EQ(built.DebugString(), test::Parse<v1::Node>(text).DebugString());
}

TEST(Builder, Declarations) {
  const v1::GraphSpec spec = GraphBuilder("g")
                                 .ExplicitEdges()
                                 .Add(BufferOf<double>("a", 4, v1::MEMORY_KIND_HOST))
                                 .Add(BufferWith<int16_t>("b", {1, -1}))
                                 .Add(ArrayOf<uint8_t>("c", {4, 2}))
                                 .Add(SourceModule("m", "code", {"-DN=1"}, {"f<int>"}))
                                 .AddVariable("v", UINT64_MAX)
                                 .AddCondition("go", 1)
                                 .Bind("a", "b")
                                 .Add(Empty("n"));
  EXPECT_EQ(spec.DebugString(), test::Parse<v1::GraphSpec>(R"(
name: 'g' edge_mode: EDGE_MODE_EXPLICIT
buffers {name: 'a' type: DATA_TYPE_F64 count: 4 memory: MEMORY_KIND_HOST}
buffers {name: 'b' type: DATA_TYPE_I16 count: 2 memory: MEMORY_KIND_DEVICE data: '\1\0\377\377'}
buffers {name: 'c' type: DATA_TYPE_U8 shape: [4, 2] memory: MEMORY_KIND_ARRAY}
modules {name: 'm' source: 'code' options: '-DN=1' templates: 'f<int>'}
variables {name: 'v' value {unsigned_integer: 18446744073709551615}}
conditions {name: 'go' default_value: 1}
bindings {key: 'a' value: 'b'}
nodes {name: 'n' empty {}})")
                                    .DebugString());
}

TEST(Builder, Kernel) {
  struct Pair {
    uint8_t first, second;
  };
  ExpectNode(
      Kernel("k", "f",
             {"x", Range("y", 2, 6), 0, 1.5, Typed(7U), Var("v"), Cond("c"), Raw(Pair{1, 2})})
          .After("a", std::string("b"))
          .From("m")
          .Grid(4)
          .Block(8, 2)
          .SharedMemory(64)
          .Priority(-1)
          .Cooperative()
          .Cluster(2)
          .ClusterPolicy(v1::CLUSTER_POLICY_SPREAD)
          .Reads("x")
          .Writes({"y", 2, 3})
          .AfterPort("p", v1::EDGE_PORT_PROGRAMMATIC)
          .Disabled(),
      R"(
name: 'k' after: ['a', 'b'] dependencies {node: 'p' from_port: EDGE_PORT_PROGRAMMATIC} disabled: true
kernel {
  function: 'f' module: 'm' grid {x: 4 y: 1 z: 1} block {x: 8 y: 2 z: 1} shared_memory_bytes: 64
  args: [{buffer {buffer: 'x'}}, {buffer {buffer: 'y' begin: 2 end: 6}}, {scalar {integer: 0}},
         {scalar {real: 1.5}}, {scalar {integer: 7 type: DATA_TYPE_U32}}, {variable: 'v'},
         {condition: 'c'}, {raw: '\1\2'}]
  attributes {priority: -1 cooperative: true cluster {x: 2 y: 1 z: 1}
              cluster_policy: CLUSTER_POLICY_SPREAD}
  reads {buffer: 'x'} writes {buffer: 'y' begin: 2 end: 3}})");
  ExpectNode(Kernel("k", "sum", {"x", "y"}), R"(
name: 'k' kernel {function: 'sum' args {buffer {buffer: 'x'}} args {buffer {buffer: 'y'}}})");
}

TEST(Builder, CopiesAndMemsets) {
  ExpectNode(Memcpy("c", "x", "y")
                 .Extent(8, 2)
                 .Source({.pitch = 16, .height = 4, .x_bytes = 4, .y = 1, .z = 2})
                 .Destination({.pitch = 8}),
             R"(
name: 'c' memcpy {
  source {range {buffer: 'x'} pitch: 16 height: 4 position {x_bytes: 4 y: 1 z: 2}}
  destination {range {buffer: 'y'} pitch: 8 position {}}
  extent {width_bytes: 8 height: 2 depth: 1}})");
  ExpectNode(Memset("s", "x", -1, 2).Rows(3, 4, 16), R"(
name: 's' memset {range {buffer: 'x'} value: -1 element_size: 2 width: 3 height: 4 pitch: 16})");
}

TEST(Builder, Containers) {
  ExpectNode(Child("c", {Alloc("a", "t"), Free("f", "t").After("a"), Record("r", "e"),
                         Wait("w", "e"), Host("h")}),
             R"(
name: 'c' child {nodes: [{name: 'a' alloc {buffer: 't'}}, {name: 'f' after: 'a' free {buffer: 't'}},
  {name: 'r' record {event: 'e'}}, {name: 'w' wait {event: 'e'}}, {name: 'h' host {}}]})");
  ExpectNode(Switch("s", "p", {{If("i", "q")}, {}, {IfElse("e", "r", {}, {While("w", "t")})}}), R"(
name: 's' conditional {type: CONDITIONAL_TYPE_SWITCH condition: 'p'
  bodies {nodes {name: 'i' conditional {type: CONDITIONAL_TYPE_IF condition: 'q' bodies {}}}}
  bodies {}
  bodies {nodes {name: 'e' conditional {type: CONDITIONAL_TYPE_IF condition: 'r' bodies {}
    bodies {nodes {name: 'w' conditional {type: CONDITIONAL_TYPE_WHILE condition: 't' bodies {}}}}}}}})");
}

}  // namespace
}  // namespace gpugraph::client
