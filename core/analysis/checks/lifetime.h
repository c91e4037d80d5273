// The lives of graph memory: each alloc node, with the uses that follow it in build order.
#pragma once

#include <vector>

#include "absl/types/span.h"
#include "core/analysis/checks/subject.h"
#include "gpugraph/v1/finding.pb.h"

namespace gpugraph::checks {

struct Lifetime {
  // Null for the uses that come before any alloc of the buffer.
  const Use* alloc = nullptr;
  // The first free among `uses`, and the alloc that follows them. Either may be null.
  const Use* free = nullptr;
  const Use* next_alloc = nullptr;
  // Frees included.
  absl::Span<const Use> uses;
};

std::vector<Lifetime> Lifetimes(const Subject& graph);

// A use outside its memory's lifetime is an error, unless it is a guess or may never run.
v1::Severity MisuseSeverity(const Subject& graph, const Use& use);

// "`use` writes tmp[0:256]".
std::string UseText(const Subject& graph, const Use& use);

}  // namespace gpugraph::checks
