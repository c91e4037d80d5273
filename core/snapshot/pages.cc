#include "core/snapshot/pages.h"

#include "core/base/limits.h"

namespace gpugraph {
namespace {

// With its tag and length.
size_t AddToPage(uint32_t id, google::protobuf::RepeatedField<uint32_t>& part) {
  part.Add(id);
  return 5;
}

template <typename Item>
size_t AddToPage(const Item& item, google::protobuf::RepeatedPtrField<Item>& part) {
  // An arena never frees or changes what it is lent.
  if (part.GetArena() != nullptr) {
    part.UnsafeArenaAddAllocated(const_cast<Item*>(&item));
  } else {
    *part.Add() = item;
  }
  return item.ByteSizeLong() + 4;
}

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
      bytes += AddToPage(all[next], *part);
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
