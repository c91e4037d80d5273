#include <string>

#include "core/base/limits.h"
#include "core/formats/graph_file/graph_file.h"
#include "tests/support/paths.h"
#include "tests/support/property.h"
#include "tests/support/status.h"

namespace gpugraph {
namespace {

using ::testing::HasSubstr;

std::string ErrorOf(const std::string& text) {
  return std::string(ParseGraphFile(text, "g.yaml").status().message());
}

// The node is on line 3.
std::string NodeError(const std::string& node) {
  return ErrorOf("buffers: [{name: input, type: f32, count: 4}]\nnodes:\n  - {name: n, " + node +
                 "}");
}

std::string BufferError(const std::string& buffer) {
  return ErrorOf("nodes: []\nbuffers:\n  - {name: x, " + buffer + "}");
}

TEST(GraphFileMistake, MisspeltWordsGetTheLineAndTheLikelyWord) {
  EXPECT_EQ(NodeError("kernal: {}"),
            "g.yaml:3: `kernal` is not a key of a node. Did you mean `kernel`?");
  EXPECT_THAT(NodeError("kernel: {function: f, args: ['inptu[0:2]']}"),
              HasSubstr("Did you mean `input`?"));
  EXPECT_THAT(BufferError("type: f32, count: 1, memory: hots"), HasSubstr("Did you mean `host`?"));
  EXPECT_THAT(BufferError("type: float, count: 1"), HasSubstr(":3: `float` is not a type"));
}

TEST(GraphFileMistake, KeysThatAreMissingOrGivenTwice) {
  EXPECT_EQ(ErrorOf("nodes: []\nNodes: []"),
            "g.yaml:2: `nodes` is given twice. The first is on line 1.");
  EXPECT_THAT(NodeError("empty: {}, host: {}"), HasSubstr(":3: This has both `empty` and `host`"));
  EXPECT_THAT(NodeError("after: a"), HasSubstr(":3: Expected `kernel`, `memcpy`"));
  EXPECT_THAT(NodeError("memcpy: {from: input}"), HasSubstr(":3: `to` is missing"));
  EXPECT_THAT(BufferError("type: f32"), HasSubstr(":3: `x` needs a `count`"));
}

TEST(GraphFileMistake, ZeroIsNeverTakenForOne) {
  for (const std::string node :
       {"kernel: {function: f, grid: 0}", "kernel: {function: f, block: [32, 0]}",
        "kernel: {function: f, cluster: [1, 1, 0]}", "memcpy: {from: a, to: b, extent: [4, 0]}",
        "memset: {buffer: a, height: 0}", "memset: {buffer: a, width: 0}",
        "memset: {buffer: a, element_size: 0}"}) {
    EXPECT_THAT(NodeError(node), HasSubstr("takes a whole number, 1 or more, not `0`")) << node;
  }
}

TEST(GraphFileMistake, ValuesThatWouldLoseSomething) {
  EXPECT_THAT(BufferError("type: u8, data: [256]"), HasSubstr(":3: 256 does not fit in u8"));
  EXPECT_THAT(BufferError("type: i32, data: [1.5]"), HasSubstr("not a whole number"));
  EXPECT_THAT(BufferError("type: f32, data: [1, ~]"), HasSubstr("takes a number, not nothing"));
  EXPECT_THAT(BufferError("type: f32, count: 1, data: [1, 2]"), HasSubstr("room for 1"));
  EXPECT_THAT(BufferError("type: f32, count: -1"), HasSubstr("not `-1`"));
  EXPECT_THAT(BufferError("type: f32, count: 3, shape: [2, 2]"), HasSubstr("has 4 elements"));
  EXPECT_THAT(NodeError("kernel: {function: f, grid: 4294967297}"), HasSubstr("at most"));
  EXPECT_THAT(NodeError("kernel: {function: f, grid: [1, 1, 1, 1]}"), HasSubstr("one to three"));
  EXPECT_THAT(NodeError("kernel: {function: f, args: ['input[-1:]']}"), HasSubstr("not a range"));
  EXPECT_THAT(NodeError("switch: {condition: c, cases: [{name: a, empty: {}}]}"),
              HasSubstr("a list of nodes for each case"));
}

TEST(GraphFileMistake, FilesThatAreNotGraphFiles) {
  EXPECT_EQ(ErrorOf("# nothing\n"), "g.yaml: The file is empty.");
  EXPECT_THAT(ErrorOf("just words"), HasSubstr("not a graph file"));
  EXPECT_THAT(ErrorOf("nodes: []\n---\nnodes: []"), HasSubstr(":3: A second YAML document"));
  EXPECT_THAT(ErrorOf("{\"nodes\": []},"), HasSubstr("out of place"));
  EXPECT_THAT(ErrorOf("streams: []\nversion: 2"), HasSubstr(":2: This file is of version 2"));
  EXPECT_THAT(ErrorOf("name: caf\xE9\nnodes: []"), HasSubstr(":1: This text is not UTF-8"));
  EXPECT_THAT(NodeError("kernel: {function: f, args: [input[0:2]]}"), HasSubstr("in quotes"));
  EXPECT_THAT(ErrorOf("nodes:\n\u00A0 - {name: a}"), HasSubstr("no-break space"));
  EXPECT_THAT(ErrorOf("```yaml\nnodes: []"), HasSubstr("The line is ````yaml`"));
  EXPECT_THAT(ErrorOf("modules: [{name: m, ptx: k.ptx}]"), HasSubstr("`file: k.ptx`"));
  EXPECT_THAT(ErrorOf("modules: [{name: m, file: no.cu}]"), HasSubstr(":1: Cannot read no.cu"));
  EXPECT_THAT(ErrorOf("\"\\e[2J\": 1"), HasSubstr("`\\x1b[2J`"));
}

TEST(GraphFileLimit, Nesting) {
  const auto nested = [](int levels) {
    std::string nodes = "[]";
    for (int i = 0; i < levels; ++i) {
      nodes = absl::StrCat("[{name: n, switch: {condition: c, cases: [", nodes, "]}}]");
    }
    return "nodes: " + nodes;
  };
  EXPECT_EQ(ErrorOf(nested(kMaxNesting)), "");
  EXPECT_THAT(ErrorOf(nested(kMaxNesting + 1)), HasSubstr("more than 24 levels"));
  EXPECT_THAT(ErrorOf("nodes: " + std::string(10'000, '[')), HasSubstr("more than 128 levels"));
  EXPECT_THAT(ErrorOf(std::string(1'000'000, '[')), HasSubstr("nests far too deeply"));
}

TEST(GraphFileLimit, Aliases) {
  std::string text = "a0: &a0 [1, 1]\n";
  for (int i = 1; i < 40; ++i) {
    absl::StrAppend(&text, "a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
  }
  EXPECT_THAT(ErrorOf(text), HasSubstr("aliases expand to more than"));
  EXPECT_THAT(ErrorOf("nodes: &self [*self]"), HasSubstr("inside its own anchor"));
}

TEST(GraphFileLimit, Size) {
  const test::TempDir dir;
  const std::filesystem::path path = dir.Write("large.yaml", "");
  std::filesystem::resize_file(path, kMaxGraphFileBytes + 1);
  EXPECT_THAT(ReadGraphFile(path), test::FailsWith(absl::StatusCode::kInvalidArgument, "64 MiB"));
  EXPECT_THAT(ErrorOf(std::string(8'000'001, ',')), HasSubstr("limit of 8,000,000 values"));
}

TEST(GraphFileMistake, AnyDamagedFileIsReadOrRefusedByName) {
  const std::string text =
      "buffers:\n  - &b {name: x, type: f32, data: [1, 2]}\nnodes:\n  - name: a\n    if:\n"
      "      condition: c\n      then: [{name: k, kernel: {function: f, args: [x, {i32: 1}]}}]\n";
  test::CheckProperty(500, [&] {
    std::string damaged = text;
    for (int edits = *rc::gen::inRange(1, 6); edits > 0; --edits) {
      const auto at = *rc::gen::resize(100, rc::gen::inRange<size_t>(0, text.size()));
      damaged[at] = *rc::gen::elementOf(std::string("[]{},:-&*!|\"'\n\t ~?0x\xff"));
    }
    const std::string error = ErrorOf(damaged);
    RC_ASSERT(error.empty() || error.starts_with("g.yaml:"));
  });
}

}  // namespace
}  // namespace gpugraph
