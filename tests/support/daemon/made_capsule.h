// Capsules of graphs of built-in kernels, which any device can run.
#pragma once

#include <map>
#include <string>

#include "gpugraph/v1/capsule.pb.h"

namespace gpugraph::test {

struct MadeCapsule {
  using Bytes = std::map<std::string, std::string>;

  // `start` and `end` have each buffer but graph memory. With no `end`, the launch did not end.
  MadeCapsule(const v1::Snapshot& snapshot, const Bytes& start, const Bytes& end);
  // Of a graph file's text, as the shared daemon runs it, after `earlier_launches`.
  static MadeCapsule OfRun(const std::string& yaml, const std::string& device = "cpu",
                           int earlier_launches = 0);

  std::string FileBytes() const;

  v1::Capsule index;
  std::string data;
};

// Its `bad` makes the first NaN, of an infinity that `grow` has made.
inline constexpr char kMakesNan[] = R"(
buffers:
  - {name: x, type: f32, data: [1, 3e38, 2, 3e38]}
  - {name: big, type: f32, count: 4}
  - {name: low, type: f32, count: 4}
  - {name: mixed, type: f32, count: 4}
  - {name: loss, type: f32, count: 1}
nodes:
  - {name: grow, kernel: {function: add, args: [x, x, big]}}
  - {name: keep, memcpy: {from: big, to: low}}
  - {name: flip, kernel: {function: scale, args: [-1, low]}}
  - {name: bad, kernel: {function: add, args: [big, low, mixed]}}
  - {name: total, kernel: {function: sum, args: [mixed, loss]}})";

// On the cpu device, graph memory keeps its bytes from one whole launch to the next.
inline constexpr char kCountsItsLaunches[] = R"(
buffers: [{name: s, type: i32, count: 1, memory: graph}, {name: n, type: i32, count: 1}]
nodes:
  - {name: take, alloc: s}
  - {name: up, kernel: {function: increment, args: [s]}}
  - {name: tell, memcpy: {from: s, to: n}}
  - {name: give, free: s})";

}  // namespace gpugraph::test
