// What a picture shows: nested boxes, no more of them than a budget allows.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/analysis/fold/fold.h"
#include "core/formats/picture/marks.h"
#include "core/model/structure.h"

namespace gpugraph::picture {

// The edges between two boxes of the same parent, by their index in it.
struct Link {
  uint32_t from = 0;
  uint32_t to = 0;
  bool critical = false;
  bool has_data = false;
};

struct Box {
  enum Kind : uint8_t {
    kNode,       // a node without bodies
    kCollapsed,  // nodes that are only counted
    kRepeat,     // its parts are the first copy
    kContainer,  // its parts are its one body, or a kBody for each
    kBody,       // also the whole graph
  };

  Kind kind = kBody;
  uint32_t node = Structure::kNone;  // for kNode and kContainer
  const Block* block = nullptr;      // for kRepeat
  std::string title;                 // for kCollapsed and kBody
  std::string detail;
  Mark mark;
  std::vector<Box> parts;
  std::vector<Link> links;
};

struct Scene {
  Box graph;
  uint64_t collapsed_nodes = 0;
};

// Shows about `budget` nodes at most, preferring those with findings, then repeats, then the
// graph's start and end. The folding must outlive the scene.
Scene BuildScene(const Structure& structure, const Folding& folding, const Marks& marks,
                 uint32_t budget);

}  // namespace gpugraph::picture
