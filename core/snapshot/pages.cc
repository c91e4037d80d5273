#include "core/snapshot/pages.h"

#include "core/base/limits.h"

namespace gpugraph {
namespace {

// With its tag and length.
size_t WireBytes(const google::protobuf::MessageLite& item) { return item.ByteSizeLong() + 4; }
size_t WireBytes(uint32_t /*id*/) { return 5; }

}  // namespace

bool FillPage(const v1::Snapshot& snapshot, uint32_t max_items, PageCursor& cursor,
              v1::Snapshot& page) {
  size_t bytes = 0;
  bool more = false;
  const auto fill = [&](const auto& all, uint32_t& next, auto* part) {
    const uint32_t size = all.size();
    const uint32_t first = next;
    for (; next < size && bytes < kPageBytes && (max_items == 0 || next - first < max_items);
         ++next) {
      // The copy is measured, as measuring writes to a message and others read the original.
      bytes += WireBytes(*part->Add() = all[next]);
    }
    more |= next < size;
  };
  fill(snapshot.buffers(), cursor[0], page.mutable_buffers());
  fill(snapshot.variables(), cursor[1], page.mutable_variables());
  fill(snapshot.conditions(), cursor[2], page.mutable_conditions());
  fill(snapshot.root_ids(), cursor[3], page.mutable_root_ids());
  fill(snapshot.nodes(), cursor[4], page.mutable_nodes());
  fill(snapshot.edges(), cursor[5], page.mutable_edges());
  return more;
}

}  // namespace gpugraph
