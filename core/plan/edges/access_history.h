// Who last wrote each byte and who has read it since, which is what a new node must wait for.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "core/model/footprint.h"

namespace gpugraph {

class AccessHistory {
 public:
  // Adds to `conflicts` enough earlier nodes that following them means following every node whose
  // accesses conflict with this one. It may add a node twice, and `node` itself.
  void Record(uint32_t node, const v1::Access& access, std::vector<uint32_t>& conflicts);

 private:
  struct Entry {
    Footprint bytes;
    absl::InlinedVector<uint32_t, 2> nodes;
  };

  // Footprints that may overlap each other. They are kept by start, in classes of like length, so
  // that a search looks back no further than the longest of each class.
  class Entries {
   public:
    // Adds the nodes of each entry that overlaps `bytes`. With `forget`, also drops what it covers.
    void Collect(const Footprint& bytes, bool forget, std::vector<uint32_t>& nodes);
    void Add(const Footprint& bytes, uint32_t node);

   private:
    using ByStart = std::multimap<std::pair<uint64_t, uint64_t>, Entry>;  // then by end
    ByStart& ClassOf(const Footprint& bytes);

    std::map<int, ByStart> by_length_bits_;
  };

  struct Resource {
    Entries writes;
    Entries reads;
  };

  std::array<absl::flat_hash_map<std::string, Resource>, v1::Resource_ARRAYSIZE> resources_;
};

}  // namespace gpugraph
