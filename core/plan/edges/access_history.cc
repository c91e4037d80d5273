#include "core/plan/edges/access_history.h"

#include <algorithm>
#include <bit>

namespace gpugraph {
namespace {

std::pair<uint64_t, uint64_t> HullOf(const Footprint& bytes) {
  return {bytes.begin(), bytes.end()};
}

}  // namespace

AccessHistory::Entries::ByStart& AccessHistory::Entries::ClassOf(const Footprint& bytes) {
  return by_length_bits_[std::bit_width(bytes.end() - bytes.begin())];
}

void AccessHistory::Entries::Collect(const Footprint& bytes, bool forget,
                                     std::vector<uint32_t>& nodes) {
  std::vector<Entry> remainders;
  for (auto& [bits, entries] : by_length_bits_) {
    const uint64_t reach = bits >= 64 ? bytes.begin() : uint64_t{1} << bits;
    auto entry = entries.lower_bound({bytes.begin() - std::min(bytes.begin(), reach), 0});
    while (entry != entries.end() && entry->first.first < bytes.end()) {
      const auto current = entry++;
      const auto& [old, users] = current->second;
      if (!old.Overlaps(bytes)) continue;
      nodes.insert(nodes.end(), users.begin(), users.end());
      if (!forget) continue;
      if (old.dense() && bytes.dense()) {
        if (old.begin() < bytes.begin()) {
          remainders.push_back({Footprint(ByteRange{old.begin(), bytes.begin()}), users});
        }
        if (old.end() > bytes.end()) {
          remainders.push_back({Footprint(ByteRange{bytes.end(), old.end()}), users});
        }
      } else if (!bytes.Covers(old)) {
        continue;
      }
      entries.erase(current);
    }
  }
  for (Entry& remainder : remainders) {
    ClassOf(remainder.bytes).emplace(HullOf(remainder.bytes), std::move(remainder));
  }
}

void AccessHistory::Entries::Add(const Footprint& bytes, uint32_t node) {
  ByStart& entries = ClassOf(bytes);
  for (auto [entry, end] = entries.equal_range(HullOf(bytes)); entry != end; ++entry) {
    if (entry->second.bytes != bytes) continue;
    if (entry->second.nodes.back() != node) entry->second.nodes.push_back(node);
    return;
  }
  entries.emplace(HullOf(bytes), Entry{bytes, {node}});
}

void AccessHistory::Record(uint32_t node, const v1::Access& access,
                           std::vector<uint32_t>& conflicts) {
  Resource& resource = resources_[access.resource()][access.name()];
  const Footprint bytes(access);
  resource.writes.Collect(bytes, Writes(access), conflicts);
  if (Writes(access)) resource.reads.Collect(bytes, /*forget=*/true, conflicts);
  (Writes(access) ? resource.writes : resource.reads).Add(bytes, node);
}

}  // namespace gpugraph
