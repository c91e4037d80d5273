// For each code, graphs that have the fault and graphs that only come close.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_join.h"
#include "tests/core/analysis/graph_file_text.h"

namespace gpugraph::test {

struct CodeCase {
  const char* name;
  // Joined by "; ".
  const char* findings;
  // A part of the first message.
  const char* words;
  // With explicit edges. Each condition has the default that its name says.
  const char* nodes;
};

inline void PrintTo(const CodeCase& code_case, std::ostream* out) { *out << code_case.name; }

inline constexpr CodeCase kCodeCases[] = {
    {"Race", "error race a b", "`b` reads x[2:4] while `a` writes it", R"(
- {name: a, kernel: {function: iota, args: ["x[0:4]"]}}
- {name: b, kernel: {function: sum, args: ["x[2:8]", "y[0:1]"]}})"},
    {"RaceOncePerPair", "error race a b", "", R"(
- {name: a, kernel: {function: axpy, args: [2, x, y]}}
- {name: b, kernel: {function: axpy, args: [2, y, x]}})"},
    {"RaceAcrossChildren", "error race a b", "Add `after: [left]` to `right`.", R"(
- {name: left, child: {nodes: [{name: a, kernel: {function: iota, args: [x]}}]}}
- {name: right, child: {nodes: [{name: b, kernel: {function: iota, args: [x]}}]}})"},
    {"RaceOnACondition", "error race set pick", "condition `zero`", R"(
- {name: set, kernel: {function: set_condition, args: [x, zero]}}
- {name: pick, if: {condition: zero, then: []}})"},
    {"RaceWithABodyThatMustRun", "error race a b", "", R"(
- {name: a, kernel: {function: iota, args: [y]}}
- {name: loop, while: {condition: one, body: [
    {name: b, kernel: {function: increment, args: [y]}},
    {name: c, kernel: {function: increment, args: [x]}},
    {name: set, kernel: {function: set_if_less, args: [x, 3, one]}, after: [c]}]}})"},
    {"NoRaceOnNeighbouringRanges", "", "", R"(
- {name: a, kernel: {function: iota, args: ["x[0:4]"]}}
- {name: b, kernel: {function: iota, args: ["x[4:8]"]}})"},
    {"NoRaceOnInterleavedRows", "", "", R"(
- {name: a, memset: {buffer: "x[0:7]", value: 1, width: 4, height: 4, pitch: 8}}
- {name: b, memset: {buffer: "x[1:8]", value: 1, width: 4, height: 4, pitch: 8}})"},
    {"NoRaceBetweenReaders", "", "", R"(
- {name: a, memcpy: {from: x, to: y}}
- {name: b, memcpy: {from: x, to: z}})"},
    {"NoRaceBetweenBranches", "", "", R"(
- {name: set, kernel: {function: set_condition, args: [y, zero]}}
- {name: pick, after: [set], if: {condition: zero,
    then: [{name: a, kernel: {function: iota, args: [x]}}],
    else: [{name: b, kernel: {function: iota, args: [x]}}]}})"},
    {"NoRaceWithADisabledNode", "", "", R"(
- {name: a, kernel: {function: iota, args: [x]}, enabled: false}
- {name: b, kernel: {function: iota, args: [x]}})"},

    {"PossibleRaceFromAGuess", "warning possible-race a b", "`b` may read", R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: b, kernel: {module: mine, function: peek, block: [1], args: [x]}})"},
    {"PossibleRaceWithABranch", "warning possible-race a b", "Whenever both run", R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: set, kernel: {function: set_condition, args: [y, zero]}}
- {name: pick, after: [set], if: {condition: zero,
    then: [{name: b, kernel: {function: iota, args: [x]}}]}})"},
    {"PossibleRaceOverAProgrammaticEdge", "warning possible-race a b", "cudaGridDependency", R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: b, kernel: {function: increment, args: [x]}, after: [{node: a, port: programmatic}]})"},
    {"PossibleRaceOnAnEvent", "warning possible-race a b", "waits for event `e`", R"(
- {name: a, record: {event: e}}
- {name: b, wait: {event: e}})"},
    {"NoPossibleRaceBetweenConstPointers", "", "", R"(
- {name: a, kernel: {module: mine, function: peek, block: [1], args: [x]}}
- {name: b, kernel: {module: mine, function: peek, block: [1], args: [x]}})"},

    {"UseAfterFree", "error use-after-free use give", "after `give` has freed it", R"(
- {name: take, alloc: {buffer: tmp}}
- {name: give, free: {buffer: tmp}, after: [take]}
- {name: use, kernel: {function: iota, args: [tmp]}, after: [give]})"},
    {"DoubleFree", "error use-after-free again give", "Remove one", R"(
- {name: take, alloc: {buffer: tmp}}
- {name: give, free: {buffer: tmp}, after: [take]}
- {name: again, free: {buffer: tmp}, after: [give]})"},
    {"GuessedUseAfterFree", "warning use-after-free use give", "is passed tmp[0:8]", R"(
- {name: take, alloc: {buffer: tmp}}
- {name: use, kernel: {module: mine, function: poke, block: [1], args: [tmp]}, after: [take]}
- {name: give, free: {buffer: tmp}, after: [take]})"},
    {"HealthyGraphMemory", "", "", R"(
- {name: give, free: {buffer: tmp}, after: [work]}
- {name: take, alloc: {buffer: tmp}}
- {name: work, after: [take], child: {nodes: [
    {name: ramp, kernel: {function: iota, args: [tmp]}},
    {name: keep, memcpy: {from: tmp, to: x}, after: [ramp]}]}})"},

    {"UseBuiltBeforeAlloc", "refused use-before-alloc use take", "`after: [take]` to `use`", R"(
- {name: use, kernel: {function: iota, args: [tmp]}}
- {name: take, alloc: {buffer: tmp}}
- {name: give, free: {buffer: tmp}, after: [take, use]})"},
    {"UseNotWaitingForAlloc", "error use-before-alloc use take", "without waiting", R"(
- {name: take, alloc: {buffer: tmp}}
- {name: use, kernel: {module: mine, function: poke, block: [1], args: [tmp], writes: [tmp]}}
- {name: give, free: {buffer: tmp}, after: [take, use]})"},
    {"FreeWithoutAlloc", "refused use-before-alloc give", "no node allocates", R"(
- {name: give, free: {buffer: tmp}})"},

    {"Leak", "warning leak take", "(32 B)", "- {name: take, alloc: {buffer: tmp}}"},

    {"UninitializedRead", "warning uninitialized-read keep", "reads tmp[6:8]", R"(
- {name: take, alloc: {buffer: tmp}}
- {name: ramp, kernel: {function: iota, args: ["tmp[0:6]"]}, after: [take]}
- {name: keep, memcpy: {from: tmp, to: x}, after: [ramp]}
- {name: give, free: {buffer: tmp}, after: [keep]})"},
    {"InitializedInPieces", "", "", R"(
- {name: take, alloc: {buffer: tmp}}
- {name: low, kernel: {function: iota, args: ["tmp[0:6]"]}, after: [take]}
- {name: high, kernel: {module: mine, function: poke, block: [1], args: ["tmp[6:8]"]}, after: [take]}
- {name: keep, memcpy: {from: tmp, to: x}, after: [low, high]}
- {name: give, free: {buffer: tmp}, after: [keep]})"},

    {"OutOfBounds", "refused out-of-bounds a", "x[4:9]", R"(
- {name: a, kernel: {function: add, args: ["x[4:9]", "x[4:9]", "y[0:5]"]}})"},
    {"UpToTheLastElement", "", "", R"(- {name: a, kernel: {function: iota, args: ["x[7:8]"]}})"},

    {"Cycle", "refused cycle a b c", "`a` waits for `c`, which waits for `b`, which waits for `a`.",
     R"(
- {name: tail, empty: {}, after: [b]}
- {name: a, empty: {}, after: [c]}
- {name: b, empty: {}, after: [a]}
- {name: c, empty: {}, after: [b]})"},
    {"CycleInAChildBesideOtherFaults", "refused cycle a b; warning leak take", "", R"(
- {name: take, alloc: {buffer: tmp}}
- {name: box, child: {nodes: [{name: a, empty: {}, after: [b]}, {name: b, empty: {}, after: [a]}]}})"},
    {"ForwardReferenceIsNoCycle", "", "", R"(
- {name: a, empty: {}, after: [b]}
- {name: b, empty: {}})"},

    {"IllegalBodyNodeInAChild", "refused illegal-body-node call", "", R"(
- {name: set, kernel: {function: set_condition, args: [x, zero]}}
- {name: pick, after: [set], if: {condition: zero,
    then: [{name: box, child: {nodes: [{name: call, host: {}}]}}]}})"},
    {"HostNodeInAPlainChild", "", "", "- {name: box, child: {nodes: [{name: call, host: {}}]}}"},

    {"ConditionalInChild", "refused conditional-in-child pick", "", R"(
- {name: set, kernel: {function: set_condition, args: [x, zero]}}
- {name: box, after: [set], child: {nodes: [{name: pick, if: {condition: zero, then: []}}]}})"},
    {"ChildInConditional", "", "", R"(
- {name: set, kernel: {function: set_condition, args: [x, zero]}}
- {name: pick, after: [set], if: {condition: zero, then: [{name: box, child: {nodes: []}}]}})"},

    {"BadLaunchSize", "refused bad-launch-size a", "1,056 threads", R"(
- {name: a, kernel: {function: iota, args: [x], block: [32, 33]}})"},
    {"LargestBlock", "", "", "- {name: a, kernel: {function: iota, args: [x], block: [32, 32]}}"},

    {"EndlessLoop", "refused endless-loop loop", "the launch never ends", R"(
- {name: loop, while: {condition: one, body: [
    {name: set, kernel: {function: set_condition, args: [x, one]}, enabled: false}]}})"},
    {"EndlessLoopIfEntered", "warning endless-loop loop", "Once the loop starts", R"(
- {name: set, kernel: {function: set_condition, args: [x, one]}}
- {name: loop, after: [set], while: {condition: one, body: []}})"},
    {"EndlessLoopInABranch", "warning endless-loop loop", "", R"(
- {name: set, kernel: {function: set_condition, args: [x, zero]}}
- {name: pick, after: [set], if: {condition: zero,
    then: [{name: loop, while: {condition: one, body: []}}]}})"},
    {"EndlessLoopOnAConstant", "warning endless-loop loop set", "decides from x[0:1]", R"(
- {name: loop, while: {condition: one, body: [
    {name: step, kernel: {function: increment, args: ["x[1:2]"]}},
    {name: set, kernel: {function: set_if_less, args: [x, 3, one]}}]}})"},
    {"LoopThatAUsersKernelSteers", "", "", R"(
- {name: loop, while: {condition: one, body: [
    {name: set, kernel: {module: mine, function: steer, block: [1], args: [one]}}]}})"},

    {"ConditionNeverSet", "warning condition-never-set pick", "always runs case 1", R"(
- {name: pick, switch: {condition: one, cases: [[], []]}})"},
    {"LoopNeverEntered", "warning condition-never-set loop", "never runs its body", R"(
- {name: loop, while: {condition: zero, body: []}})"},
    {"LoopSetOnlyAfterwards", "warning condition-never-set loop", "in time", R"(
- {name: loop, while: {condition: zero, body: [
    {name: step, kernel: {function: increment, args: [x]}},
    {name: set, kernel: {function: set_if_less, args: [x, 3, zero]}, after: [step]}]}})"},

    {"LoopNotRearmed", "warning loop-not-rearmed inner outer", "once per launch", R"(
- {name: outer, while: {condition: one, body: [
    {name: inner, while: {condition: two, body: [
      {name: stop, kernel: {module: mine, function: steer, block: [1], args: [two]}}]}},
    {name: set, kernel: {module: mine, function: steer, block: [1], args: [one]}}]}})"},
    {"LoopRearmed", "", "", R"(
- {name: outer, while: {condition: one, body: [
    {name: arm, kernel: {module: mine, function: steer, block: [1], args: [two]}},
    {name: inner, after: [arm], while: {condition: two, body: [
      {name: stop, kernel: {module: mine, function: steer, block: [1], args: [two]}}]}},
    {name: set, kernel: {module: mine, function: steer, block: [1], args: [one]}}]}})"},

    {"EmptyGraph", "warning empty-graph", "", "  []"},
    {"OneEmptyNode", "", "", "- {name: a, empty: {}}"},

    {"RedundantEdge", "note redundant-edge a c", "through `b`", R"(
- {name: a, empty: {}}
- {name: b, empty: {}, after: [a]}
- {name: c, empty: {}, after: [a, b]})"},
    {"EdgeBesideAProgrammaticPath", "", "", R"(
- {name: a, kernel: {function: sleep, args: [1]}}
- {name: b, kernel: {function: sleep, args: [1]}, after: [{node: a, port: programmatic}]}
- {name: c, kernel: {function: sleep, args: [1]}, after: [a, b]})"},

    {"FalseDependency", "note false-dependency a b", "side by side", R"(
- {name: a, memcpy: {from: x, to: y}}
- {name: b, memcpy: {from: x, to: z}, after: [a]})"},
    {"WriteAfterReadIsATrueDependency", "", "", R"(
- {name: a, memcpy: {from: x, to: y}}
- {name: b, memcpy: {from: z, to: x}, after: [a]})"},

    {"DeadWrite", "note dead-write a b", "`b` overwrites it", R"(
- {name: a, kernel: {function: iota, args: ["x[2:4]"]}}
- {name: b, memcpy: {from: y, to: x}, after: [a]})"},
    {"DeadWriteBeforeAFree", "note dead-write a give", "`give` frees it", R"(
- {name: take, alloc: {buffer: tmp}}
- {name: a, kernel: {function: iota, args: [tmp]}, after: [take]}
- {name: give, free: {buffer: tmp}, after: [a]})"},
    {"PartlyOverwritten", "", "", R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: b, kernel: {function: iota, args: ["x[0:7]"]}, after: [a]})"},
    {"OverwrittenInPlace", "", "", R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: b, kernel: {function: add, args: [x, x, x]}, after: [a]})"},
    {"OverwrittenOnlyInABranch", "", "", R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: set, kernel: {function: set_condition, args: [y, zero]}}
- {name: pick, after: [a, set], if: {condition: zero,
    then: [{name: b, kernel: {function: iota, args: [x]}}]}})"},
    {"ReadByTheNextPass", "", "", R"(
- {name: loop, while: {condition: one, body: [
    {name: set, kernel: {function: set_if_less, args: [x, 1, one]}},
    {name: a, kernel: {function: fill, args: [1, x]}, after: [set]}]}}
- {name: b, kernel: {function: iota, args: [x]}, after: [loop]})"},
    {"ClearedForAUsersKernel", "", "", R"(
- {name: a, memset: {buffer: x, value: 0}}
- {name: b, kernel: {module: mine, function: poke, block: [1], args: [x], writes: [x]}, after: [a]})"},

    {"HostNodeStall", "note host-node-stall call", "between `a` and `b`", R"(
- {name: a, kernel: {function: iota, args: [host]}}
- {name: box, after: [a], child: {nodes: [{name: call, host: {}}]}}
- {name: b, kernel: {function: iota, args: [host]}, after: [box]})"},
    {"HostNodeOnItsOwnBranch", "", "", R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: call, host: {}, after: [a]}
- {name: b, kernel: {function: increment, args: [x]}, after: [a]})"},
};

// Only those that `nodes` use, as CUDA refuses a condition that steers nothing.
inline std::string ConditionsFor(absl::string_view nodes) {
  std::vector<std::string> conditions;
  int value = 0;
  for (const std::string name : {"zero", "one", "two"}) {
    if (absl::StrContains(nodes, "condition: " + name)) {
      conditions.push_back(absl::StrCat("{name: ", name, ", default: ", value, "}"));
    }
    ++value;
  }
  return absl::StrCat("conditions: [", absl::StrJoin(conditions, ", "), "]");
}

inline std::string GraphFileOf(const CodeCase& code_case) {
  return GraphFileText(code_case.nodes, "edges: explicit\n" + ConditionsFor(code_case.nodes));
}

}  // namespace gpugraph::test
