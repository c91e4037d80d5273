// The graph that most benchmarks use: a chain of kernels that do nothing.
#pragma once

#include "tests/bench/bench.h"
#include "tests/bench/native.h"

namespace gpugraph::bench {

// The cpu device runs only built-in kernels.
inline client::Kernel IdleKernel(const client::Context& context, int number,
                                 const client::Arg& value) {
  const std::string name = absl::StrCat(number);
  if (context.device().kind() != v1::DEVICE_KIND_CUDA) return {name, "sleep", {value}};
  return client::Kernel(name, "idle", {value}).From("m").Block(1);
}

// The middle node takes the variable `v`.
inline client::GraphBuilder ChainSpec(const client::Context& context, int nodes) {
  client::GraphBuilder chain("chain");
  if (context.device().kind() == v1::DEVICE_KIND_CUDA) chain.Add(client::PtxModule("m", kIdlePtx));
  chain.AddVariable("v", client::Typed<uint32_t>(0));
  for (int i = 0; i < nodes; ++i) {
    client::Kernel node =
        IdleKernel(context, i, i == nodes / 2 ? client::Var("v") : client::Typed<uint32_t>(0));
    chain.Add(i == 0 ? node : node.After(absl::StrCat(i - 1)));
  }
  return chain;
}

inline client::Graph Chain(const client::Context& context, int nodes) {
  return context.CreateGraph(ChainSpec(context, nodes)).value();
}

}  // namespace gpugraph::bench
