// One case for each mistake in a spec: what it is told, and which field is blamed.

#include "tests/core/plan/planning.h"

namespace gpugraph::test {
namespace {

struct SpecMisuse {
  const char* name;
  // Below nodes[0].
  const char* field;
  const char* words;
  // The fields of the node `a`.
  const char* node;
  const char* more = "";
};

void PrintTo(const SpecMisuse& misuse, std::ostream* out) { *out << misuse.name; }

constexpr SpecMisuse kSpecMisuses[] = {
    {"NoOperation", "", "no operation", ""},
    {"UnknownKernel", ".kernel.function", "Did you mean `axpy`?", "kernel {function: 'axpi'}"},
    {"UnknownBuffer", ".kernel.args[0]", "Did you mean `counts`?",
     "kernel {function: 'iota' args {buffer {buffer: 'count'}}}"},
    {"UnknownVariable", ".kernel.args[0]", "Did you mean `gain`?",
     "kernel {function: 'scale' args {variable: 'gains'} args {buffer {buffer: 'x'}}}"},
    {"UnknownCondition", ".conditional.condition", "Did you mean `again`?",
     "conditional {type: CONDITIONAL_TYPE_IF condition: 'agian' bodies {}}"},
    {"UnknownDependency", ".after[0]", "Did you mean `first`?", "empty {} after: 'frist'",
     "nodes {name: 'first' empty {}}"},
    {"UnknownModule", ".kernel.module", "Did you mean `mine`?", "kernel {module: 'mines'}"},
    {"UnknownKernelOfAModule", ".kernel.function", "Did you mean `shift`?",
     "kernel {module: 'mine' function: 'shfit'}"},

    {"TooFewArguments", ".kernel.args", "axpy(a, x, y) takes 3 arguments, not 0",
     "kernel {function: 'axpy'}"},
    {"NumberForABuffer", ".kernel.args[0]", "must be a buffer, not a number",
     "kernel {function: 'iota' args {scalar {integer: 1}}}"},
    {"NumberThatDoesNotFit", ".kernel.args[0]", "256 does not fit in u8",
     "kernel {function: 'fill' args {scalar {integer: 256}} args {buffer {buffer: 'counts'}}}"},
    {"BuffersOfTwoTypes", ".kernel.args[1]", "`x` is f32 and `counts` is u8",
     "kernel {function: 'smooth' args {buffer {buffer: 'x'}} args {buffer {buffer: 'counts'}}}"},
    {"ResultOfSeveralElements", ".kernel.args[1]", "must have 1 element, not 64",
     "kernel {function: 'sum' args {buffer {buffer: 'x'}} args {buffer {buffer: 'y'}}}"},
    {"StencilInPlace", ".kernel.args[1]", "still read",
     "kernel {function: 'smooth' args {buffer {buffer: 'x'}} args {buffer {buffer: 'x'}}}"},
    {"ArrayAsAnArgument", ".kernel.args[0]", "only copies can reach",
     "kernel {function: 'iota' args {buffer {buffer: 'image'}}}"},
    {"TooFewArgumentsForAUsersKernel", ".kernel.args", "takes 2 arguments, not 0",
     "kernel {module: 'mine' function: 'shift' block {x: 1}}"},
    {"BufferForAScalar", ".kernel.args[1]", "`int`, so it cannot take a buffer",
     R"(kernel {module: "mine" function: "shift" block {x: 1}
                args {buffer {buffer: "x"}} args {buffer {buffer: "y"}}})"},
    {"NumberForAPointer", ".kernel.args[0]", "cannot take a number",
     R"(kernel {module: "mine" function: "shift" block {x: 1}
                args {scalar {integer: 4096}} args {scalar {integer: 1}}})"},

    {"EmptyRange", ".memset.range", "x[4:4] is empty",
     "memset {range {buffer: 'x' begin: 4 end: 4}}"},
    {"ArgumentPastItsBuffer", ".kernel.args[1]", "x[0:65], past the end",
     "kernel {function: 'fill' args {variable: 'gain'} args {buffer {buffer: 'x' end: 65}}}"},
    {"DeclaredWritePastItsBuffer", ".kernel.writes[0]", "x[0:65], past the end",
     R"(kernel {module: "mine" function: "shift" block {x: 1} args {buffer {buffer: "x"}}
                args {scalar {integer: 1}} reads {buffer: "x"} writes {buffer: "x" end: 65}})"},
    {"CopyPastItsBuffer", ".memcpy.destination", "past the end of `y`",
     R"(memcpy {source {range {buffer: "x"}} destination {range {buffer: "y"} pitch: 128}
                extent {width_bytes: 4 height: 3}})"},
    {"RangeThatWouldWrap", ".memset.range", "past the end",
     "memset {range {buffer: 'x' begin: 0x4000000000000000 end: 0x4000000000000001}}"},
    {"CopyPastItsRange", ".memcpy.source", "into a range of `x` that has 4",
     R"(memcpy {source {range {buffer: "x" end: 1}} destination {range {buffer: "y"}}
                extent {width_bytes: 8}})"},
    {"CopyOfTwoSizes", ".memcpy", "ranges of one size",
     "memcpy {source {range {buffer: 'x'}} destination {range {buffer: 'counts'}}}"},
    {"CopyOntoItself", ".memcpy", "share bytes",
     "memcpy {source {range {buffer: 'x' end: 63}} destination {range {buffer: 'x' begin: 1}}}"},
    {"RowsWiderThanThePitch", ".memcpy.source", "must fit the pitch",
     R"(memcpy {source {range {buffer: "x"} pitch: 4} destination {range {buffer: "y"}}
                extent {width_bytes: 8 height: 2}})"},
    {"PatternThatDoesNotFit", ".memset.value", "larger `element_size`",
     "memset {range {buffer: 'x'} value: 256}"},

    {"BlockTooLarge", ".kernel.block", "1,025 threads, over the limit of 1,024",
     "kernel {function: 'fault' block {x: 1025}}"},
    {"GridTooLarge", ".kernel.grid", "long dimension in x",
     "kernel {function: 'fault' grid {y: 65536}}"},
    {"TooMuchSharedMemory", ".kernel.shared_memory_bytes", "shared memory",
     "kernel {function: 'fault' shared_memory_bytes: 1000000}"},
    {"GridThatSplitsACluster", ".kernel.attributes.cluster", "multiple of the cluster",
     "kernel {function: 'fault' grid {x: 3} attributes {cluster {x: 2}}}"},

    {"NameUsedTwice", ".child.nodes[0].name", "two nodes named `a`",
     "child {nodes {name: 'a' empty {}}}"},
    {"Cycle", ".after", "`a` -> `b` -> `a`", "empty {} after: 'b'",
     "nodes {name: 'b' empty {} after: 'a'}"},
    {"DependencyAcrossBodies", ".child.nodes[0].after[0]", "another body",
     "child {nodes {name: 'b' empty {} after: 'a'}}"},
    {"EdgeWithDataBetweenOtherKinds", ".dependencies[0]", "joins two kernels",
     "empty {} dependencies {node: 'b' type: EDGE_TYPE_PROGRAMMATIC}",
     "nodes {name: 'b' empty {}}"},
    {"WhileWithTwoBodies", ".conditional.bodies", "one body",
     "conditional {type: CONDITIONAL_TYPE_WHILE condition: 'again' bodies {} bodies {}}"},
    {"HostNodeInABody", ".conditional.bodies[1].nodes[0].child.nodes[0]", "host node `call`",
     R"(conditional {type: CONDITIONAL_TYPE_IF condition: "again" bodies {}
                     bodies {nodes {name: "box" child {nodes {name: "call" host {}}}}}})"},
    {"ArrayCopyInABody", ".conditional.bodies[0].nodes[0]", "copies an array",
     R"(conditional {type: CONDITIONAL_TYPE_IF condition: "again" bodies {nodes {name: "b"
          memcpy {source {range {buffer: "x"}} destination {range {buffer: "image"}}}}}})"},
    {"ConditionalInAChild", ".child.nodes[0]", "is in a child graph",
     R"(child {nodes {name: "b" conditional {type: CONDITIONAL_TYPE_IF condition: "again"
                                             bodies {}}}})"},
    {"ConditionSteeringTwoNodes", ".conditional.bodies[0].nodes[0].conditional.condition",
     "already steers `a`",
     R"(conditional {type: CONDITIONAL_TYPE_IF condition: "again" bodies {nodes {name: "b"
          conditional {type: CONDITIONAL_TYPE_IF condition: "again" bodies {}}}}})"},
    {"GraphMemoryBeforeItsAlloc", "", "before any node allocates it",
     "memset {range {buffer: 'tmp'}}", "nodes {name: 'b' alloc {buffer: 'tmp'}}"},
    {"AllocOfDeviceMemory", ".alloc.buffer", "`memory: graph`", "alloc {buffer: 'x'}"},
    {"DisabledEmptyNode", ".disabled", "can disable only", "empty {} disabled: true"},
};

class Misuse : public testing::TestWithParam<SpecMisuse> {};

TEST_P(Misuse, IsRefusedAtItsField) {
  const SpecMisuse& misuse = GetParam();
  const v1::GraphSpec spec =
      SpecWith(absl::StrCat("nodes {name: 'a' ", misuse.node, "}", misuse.more));
  Catalog catalog = CatalogFor(spec);
  catalog.modules["mine"] = Parse<v1::Module>(R"(kernels {name: "shift" symbol: "shift"
    parameters {declaration: "float*" kind: PARAMETER_KIND_POINTER type: DATA_TYPE_F32}
    parameters {declaration: "int" kind: PARAMETER_KIND_SCALAR type: DATA_TYPE_I32}})");
  const absl::Status status = Plan(spec, catalog).status();
  EXPECT_THAT(status, FailsWith(absl::StatusCode::kInvalidArgument, misuse.words));
  EXPECT_THAT(status, BlamesField(absl::StrCat("nodes[0]", misuse.field)));
}

INSTANTIATE_TEST_SUITE_P(All, Misuse, testing::ValuesIn(kSpecMisuses),
                         testing::PrintToStringParamName());

TEST(MissingFeature, IsRefusedWithTheVersionThatItNeeds) {
  const struct {
    v1::Feature feature;
    const char* field;
    const char* version;
    const char* node;
  } cases[] = {
      {v1::FEATURE_CONDITIONAL_NODES, ".conditional", "CUDA 12.4",
       "conditional {type: CONDITIONAL_TYPE_WHILE condition: 'again' bodies {}}"},
      {v1::FEATURE_ELSE_AND_SWITCH, ".conditional", "CUDA 12.8",
       "conditional {type: CONDITIONAL_TYPE_IF condition: 'again' bodies {} bodies {}}"},
      {v1::FEATURE_MEMORY_NODES, ".alloc", "CUDA 11.4", "alloc {buffer: 'tmp'}"},
      {v1::FEATURE_MEMORY_NODES_IN_CHILDREN, ".child.nodes[0]", "CUDA 12.9",
       "child {nodes {name: 'c' alloc {buffer: 'tmp'}}}"},
      {v1::FEATURE_PROGRAMMATIC_EDGES, ".dependencies[0]", "CUDA 12.3",
       "kernel {function: 'fault'} dependencies {node: 'a' type: EDGE_TYPE_PROGRAMMATIC}"},
      {v1::FEATURE_CLUSTERS, ".kernel.attributes.cluster", "need compute capability 9.0",
       "kernel {function: 'fault' attributes {cluster {x: 2}}}"},
  };
  for (const auto& [feature, field, version, node] : cases) {
    const v1::GraphSpec spec = SpecWith(
        absl::StrCat("nodes {name: 'a' kernel {function: 'fault'}} nodes {name: 'b' ", node, "}"));
    Catalog catalog = CatalogFor(spec);
    EXPECT_OK(Plan(spec, catalog));
    auto& features = *catalog.device.mutable_capabilities()->mutable_features();
    features.erase(std::ranges::find(features, feature));
    const absl::Status status = Plan(spec, catalog).status();
    EXPECT_THAT(status, FailsWith(absl::StatusCode::kFailedPrecondition, version));
    EXPECT_THAT(status, BlamesField(absl::StrCat("nodes[1]", field)));
  }
}

TEST(BufferDeclaration, IsRefusedAtItsField) {
  for (const auto& [field, text] : {
           std::pair("name", "name: 'x[0]' type: DATA_TYPE_U8 count: 1"),
           std::pair("type", "name: 'x' count: 1"),
           std::pair("count", "name: 'x' type: DATA_TYPE_U8"),
           std::pair("count", "name: 'x' type: DATA_TYPE_F64 count: 0x2000000000000001"),
           std::pair("data", "name: 'x' type: DATA_TYPE_U8 count: 1 data: 'ab'"),
           std::pair("shape", "name: 'x' type: DATA_TYPE_U8 memory: MEMORY_KIND_ARRAY"),
       }) {
    EXPECT_THAT(DescribeBuffer(Parse<v1::BufferSpec>(text)), BlamesField(field)) << text;
  }
}

}  // namespace
}  // namespace gpugraph::test
