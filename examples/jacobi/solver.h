// A 2D Jacobi solver as a graph: its loop runs on the device until the plate has settled.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "client/cpp/client.h"

namespace jacobi {

namespace gg = gpugraph::client;

inline constexpr float kTolerance = 1e-4F;
inline constexpr int kMaxSteps = 1'000'000;

// Cold, but for a top edge at 100 degrees.
inline std::vector<float> ColdPlate(int side) {
  std::vector<float> plate(side * side);
  std::fill_n(plate.begin(), side, 100);
  return plate;
}

// Makes the buffers and the module, which belong to the context from then on.
inline absl::Status Prepare(const gg::Context& context, const std::string& source, int side) {
  return context
      .CreateGraph(gg::GraphBuilder("setup")
                       .Add(gg::SourceModule("jacobi", source))
                       .Add(gg::BufferWith("plate", ColdPlate(side)))
                       .Add(gg::BufferWith("next", ColdPlate(side)))
                       .Add(gg::BufferOf<uint32_t>("progress", 2)))
      .status();
}

// No node names an edge: they follow from what each reads and writes.
inline gg::Nodes Step(int side) {
  const uint32_t inner = side - 2;
  return {gg::Memset("clear", {"progress", 0, 1}, 0),
          gg::Kernel("relax", "relax", {"plate", "next", side, "progress"})
              .From("jacobi")
              .Grid((inner + 31) / 32, (inner + 7) / 8)
              .Block(32, 8),
          gg::Memcpy("keep", "next", "plate")};
}

inline gpugraph::v1::GraphSpec Solver(int side) {
  gg::Nodes body = Step(side);
  body.push_back(gg::Kernel("decide", "decide",
                            {"progress", gg::Var("tolerance"), kMaxSteps, gg::Cond("moving")})
                     .From("jacobi")
                     .Block(1));
  return gg::GraphBuilder("jacobi")
      .AddVariable("tolerance", kTolerance)
      .AddCondition("moving", /*default_value=*/1)
      .Add(gg::Memset("start", "progress", 0))
      .Add(gg::While("until_settled", "moving", body));
}

}  // namespace jacobi
