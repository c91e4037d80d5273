#include "core/formats/graph_file/graph_file.h"

#include <string>

#include "absl/strings/str_replace.h"
#include "core/base/file.h"
#include "tests/support/paths.h"
#include "tests/support/status.h"
#include "tests/support/text_proto.h"

namespace gpugraph {
namespace {

using ::testing::ElementsAre;

void ClearLocations(google::protobuf::RepeatedPtrField<v1::Node>& nodes) {
  for (v1::Node& node : nodes) {
    node.clear_location();
    if (node.has_child()) ClearLocations(*node.mutable_child()->mutable_nodes());
    if (!node.has_conditional()) continue;
    for (v1::Body& body : *node.mutable_conditional()->mutable_bodies()) {
      ClearLocations(*body.mutable_nodes());
    }
  }
}

// The file's spec as text without locations, or its error.
std::string SpecOf(const std::string& text) {
  absl::StatusOr<GraphFile> file = ParseGraphFile(text, "dir/g.yaml");
  if (!file.ok()) return file.status().ToString();
  ClearLocations(*file->spec.mutable_nodes());
  return file->spec.DebugString();
}

std::string Spec(const std::string& text) {
  return test::Parse<v1::GraphSpec>("name: 'g' " + text).DebugString();
}

TEST(GraphFile, ReadsDeclarations) {
  EXPECT_EQ(SpecOf(R"(
version: 1
edges: explicit
buffers:
  - {name: a, type: i16, count: 4, data: [1, -2]}
  - {name: b, type: u8, data: [[1, 2], [3, 0x41]], memory: host}
  - {name: c, type: f32, shape: [4, 2], memory: array}
  - {name: d, type: f64, shape: [1e3, 2]}
variables:
  - {name: big, value: 18446744073709551615}
  - {name: least, value: -9223372036854775808}
  - {name: half, value: .5, type: f32}
conditions: [{name: go, default: 1}, {name: stop}]
bindings: {a: b}
nodes: [])"),
            Spec(R"(
edge_mode: EDGE_MODE_EXPLICIT
buffers {name: 'a' type: DATA_TYPE_I16 count: 4 data: '\1\0\376\377'}
buffers {name: 'b' type: DATA_TYPE_U8 count: 4 data: '\1\2\3A' memory: MEMORY_KIND_HOST}
buffers {name: 'c' type: DATA_TYPE_F32 count: 8 shape: [4, 2] memory: MEMORY_KIND_ARRAY}
buffers {name: 'd' type: DATA_TYPE_F64 count: 2000}
variables {name: 'big' value {unsigned_integer: 18446744073709551615}}
variables {name: 'least' value {integer: -9223372036854775808}}
variables {name: 'half' value {real: 0.5 type: DATA_TYPE_F32}}
conditions {name: 'go' default_value: 1} conditions {name: 'stop'}
bindings {key: 'a' value: 'b'})"));
}

TEST(GraphFile, ReadsKernels) {
  EXPECT_EQ(SpecOf(R"(
buffers: [{name: x, type: f32, count: 8}]
variables: [{name: v, value: 2}]
conditions: [{name: c}]
nodes:
  - name: k
    enabled: false
    after: [a, {node: b, port: launch_completion, type: programmatic}]
    kernel:
      module: m
      function: f
      args: [x, "x[2:6]", "x[3]", "x[:2]", v, c, 9007199254740993, -1.5, {i32: 4}, {raw: 01 ff}]
      grid: 4
      block: [8, 2]
      cluster: 2
      cluster_policy: spread
      shared_memory: 64
      priority: -1
      cooperative: true
      reads: x[1:]
      writes: [x])"),
            Spec(R"(
buffers {name: 'x' type: DATA_TYPE_F32 count: 8}
variables {name: 'v' value {integer: 2}}
conditions {name: 'c'}
nodes {
  name: 'k' disabled: true after: 'a'
  dependencies {node: 'b' from_port: EDGE_PORT_LAUNCH_COMPLETION type: EDGE_TYPE_PROGRAMMATIC}
  kernel {
    module: 'm' function: 'f'
    args: [{buffer {buffer: 'x'}}, {buffer {buffer: 'x' begin: 2 end: 6}},
           {buffer {buffer: 'x' begin: 3 end: 4}}, {buffer {buffer: 'x' end: 2}},
           {variable: 'v'}, {condition: 'c'}, {scalar {integer: 9007199254740993}},
           {scalar {real: -1.5}}, {scalar {integer: 4 type: DATA_TYPE_I32}}, {raw: '\1\377'}]
    grid {x: 4 y: 1 z: 1} block {x: 8 y: 2 z: 1} shared_memory_bytes: 64
    attributes {priority: -1 cooperative: true cluster {x: 2 y: 1 z: 1}
                cluster_policy: CLUSTER_POLICY_SPREAD}
    reads {buffer: 'x' begin: 1} writes {buffer: 'x'}}})"));
}

TEST(GraphFile, ReadsEveryOtherKindOfNode) {
  EXPECT_EQ(SpecOf(R"(
nodes:
  - {name: a, memcpy: {from: {buffer: x, pitch: 16, height: 4, position: [4, 1]}, to: y,
                       extent: [8, 2]}}
  - {name: b, memset: {buffer: x, value: -1, element_size: 2, width: 3, height: 2, pitch: 16}}
  - {name: c, child: {nodes: [{name: d, alloc: t}, {name: e, free: {buffer: t}, after: d}]}}
  - {name: f, if: {condition: p, then: [], else: [{name: g, empty: {}}]}}
  - {name: h, while: {condition: q, body: [{name: i, host: }]}}
  - {name: j, switch: {condition: r, cases: [[{name: k, record: v}], [], [{name: l, wait: v}]]}})"),
            Spec(R"(
nodes {name: 'a' memcpy {
  source {range {buffer: 'x'} pitch: 16 height: 4 position {x_bytes: 4 y: 1}}
  destination {range {buffer: 'y'}} extent {width_bytes: 8 height: 2}}}
nodes {name: 'b' memset {range {buffer: 'x'} value: -1 element_size: 2 width: 3 height: 2 pitch: 16}}
nodes {name: 'c' child {nodes {name: 'd' alloc {buffer: 't'}}
                        nodes {name: 'e' after: 'd' free {buffer: 't'}}}}
nodes {name: 'f' conditional {type: CONDITIONAL_TYPE_IF condition: 'p'
  bodies {} bodies {nodes {name: 'g' empty {}}}}}
nodes {name: 'h' conditional {type: CONDITIONAL_TYPE_WHILE condition: 'q'
  bodies {nodes {name: 'i' host {}}}}}
nodes {name: 'j' conditional {type: CONDITIONAL_TYPE_SWITCH condition: 'r'
  bodies {nodes {name: 'k' record {event: 'v'}}} bodies {}
  bodies {nodes {name: 'l' wait {event: 'v'}}}}})"));
}

TEST(GraphFile, ReadsJsonAnyLetterCaseAndMergedMapsAlike) {
  const std::string expected = SpecOf(
      "buffers: [{name: x, type: f32, count: 4, memory: host},"
      "          {name: Y, type: f32, count: 4, memory: host}]\nnodes: []");
  EXPECT_THAT(expected, testing::HasSubstr("MEMORY_KIND_HOST"));
  EXPECT_EQ(SpecOf("{\n\t\"buffers\":[{\"name\":\"x\",\"type\":\"f32\",\"count\":4,\"memory\":"
                   "\"host\"},\n\t{\"name\":\"Y\",\"type\":\"f32\",\"count\":4.0,\"memory\":"
                   "\"host\"}],\"nodes\":[]}"),
            expected);
  EXPECT_EQ(SpecOf("---\nBuffers: [&x {NAME: x, Type: F32, count: 4, memory: Host},"
                   " {<<: *x, name: Y}]\nNodes:\n---\n"),
            expected);
}

TEST(GraphFile, ExamplesReadTheSameWithCrlfAndAByteOrderMark) {
  int examples = 0;
  for (const auto& entry : std::filesystem::directory_iterator(test::ExamplePath("graphs"))) {
    if (entry.path().extension() != ".yaml") continue;
    ++examples;
    ASSERT_OK_AND_ASSIGN(const GraphFile clean, ReadGraphFile(entry.path()));
    ASSERT_OK_AND_ASSIGN(const std::string text, ReadFile(entry.path(), kMaxGraphFileBytes));
    ASSERT_OK_AND_ASSIGN(
        const GraphFile saved,
        ParseGraphFile("\xEF\xBB\xBF" + absl::StrReplaceAll(text, {{"\n", "\r\n"}}), entry.path()));
    EXPECT_EQ(saved.spec.DebugString(), clean.spec.DebugString());
  }
  EXPECT_GE(examples, 11);
}

TEST(GraphFile, ReadsLinesThatEndInCrAndJsonsEscapes) {
  EXPECT_EQ(SpecOf("# old Mac\rnodes:\r  - {name: n, empty: {}}\r"),
            Spec("nodes {name: 'n' empty {}}"));
  ASSERT_OK_AND_ASSIGN(
      const GraphFile file,
      ParseGraphFile(R"({"name": "\ud83d\ude00 \u00e9 \\ud83d\\ude00", "nodes": []})", "g.json"));
  EXPECT_EQ(file.spec.name(), "\U0001F600 \u00e9 \\ud83d\\ude00");
}

TEST(GraphFile, ReadsModulesAndCollectsTemplates) {
  const test::TempDir dir;
  const std::filesystem::path source = dir.Write("k.CU", "\xEF\xBB\xBF// mine");
  dir.Write("k.bin", std::string("\0\xff", 2));
  ASSERT_OK_AND_ASSIGN(const GraphFile file, ReadGraphFile(dir.Write("g.yaml", R"(modules:
  - name: inline
    options: [-DN=4]
    source: |
      // first
  - {name: beside, file: k.CU}
  - {name: binary, cubin: k.bin}
  - {name: assembly, ptx: ".version 8.0"}
nodes:
  - {name: a, kernel: {module: inline, function: f<int>}}
  - {name: b, kernel: {module: inline, function: f<int>}})")));
  const auto& modules = file.spec.modules();
  EXPECT_EQ(modules[0].source(), "// first\n");
  EXPECT_EQ(modules[0].location().line(), 5);
  EXPECT_THAT(modules[0].options(), ElementsAre("-DN=4"));
  EXPECT_THAT(modules[0].templates(), ElementsAre("f<int>"));
  EXPECT_EQ(modules[1].source(), "// mine");
  EXPECT_EQ(modules[1].location().file(), source);
  EXPECT_EQ(modules[2].cubin(), std::string("\0\xff", 2));
  EXPECT_EQ(modules[3].ptx(), ".version 8.0");
  EXPECT_EQ(modules[3].location().line(), 8);
}

TEST(GraphFile, FindsTheLineOfAField) {
  ASSERT_OK_AND_ASSIGN(const GraphFile file, ParseGraphFile(R"(nodes:
  - {name: first, empty: {}}
  - name: choose
    after:
      - {node: x, port: programmatic}
      - first
    if:
      condition: c
      then: []
      else:
        - name: inner
          kernel:
            function: fill
            args:
              - 1
              - 2)",
                                                            "g.yaml"));
  const std::string inner = "nodes[1].conditional.bodies[1].nodes[0]";
  EXPECT_EQ(file.spec.nodes(1).location().line(), 3);
  EXPECT_EQ(file.LineOf("nodes[0].empty"), 2);
  EXPECT_EQ(file.LineOf("nodes[1].dependencies[0].node"), 5);
  EXPECT_EQ(file.LineOf("nodes[1].after[0]"), 6);
  EXPECT_EQ(file.LineOf("graph." + inner + ".kernel.args[1].scalar"), 16);
  EXPECT_EQ(file.LineOf(inner + ".kernel.grid"), 12);
  EXPECT_EQ(file.LineOf("parent"), 0);
  EXPECT_EQ(file.Locate(InvalidField(inner, "No.")).message(), "g.yaml:11: No.");
  EXPECT_EQ(file.Locate(Invalid("No.")).message(), "No.");
}

}  // namespace
}  // namespace gpugraph
