// From the addresses that a kernel was seen to touch, to buffers and the bytes beyond them.
#pragma once

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "core/native/touched.h"
#include "gpugraph/v1/launch.pb.h"

namespace gpugraph {

struct BufferPlace {
  const std::string* name = nullptr;
  uint64_t begin = 0;
  uint64_t end = 0;
  // Whether the kernel's node names it.
  bool given = false;
};

// The source of an instruction, by the low half of its address.
using Locator = absl::FunctionRef<v1::SourceLocation(uint32_t instruction)>;

// `places` is all of the context's buffers, in order of address.
void NameAccesses(const MeasuredKernel& seen, absl::Span<const BufferPlace> places, Locator locate,
                  v1::MeasuredNode& measured);
// After an illegal address: the kernel's latest access outside all buffers, if that is anywhere
// near one that it was given.
void NameBadAccess(const RunningKernel& seen, absl::Span<const BufferPlace> places, Locator locate,
                   v1::MeasuredNode& measured);

}  // namespace gpugraph
