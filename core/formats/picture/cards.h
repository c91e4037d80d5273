// The labels of a picture's shapes, in Graphviz's HTML-like markup.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/formats/outline/node_text.h"
#include "core/formats/picture/scene.h"
#include "core/formats/picture/stacks.h"
#include "core/model/structure.h"

namespace gpugraph::picture {

struct Card {
  std::string markup;
  uint32_t width = 0;           // an estimate, in points
  std::vector<uint32_t> nodes;  // those that it shows; node N has the port "nN"
};

class Cards {
 public:
  // With `roomy`, type is larger and a node alone takes several lines.
  Cards(const Structure& structure, bool roomy)
      : structure_(structure), text_(structure.snapshot()), roomy_(roomy) {}

  Card Of(const Stack& stack) const;
  // The heading of a box that is drawn as a frame around its parts.
  std::string Heading(const Box& frame) const;

  uint32_t font_size() const { return roomy_ ? 11 : 9; }

 private:
  struct Words {
    std::string title;
    std::string tag;
    std::string detail;
    std::string tooltip;
  };
  struct Table;

  uint32_t Width(size_t characters) const {
    return (characters + 3) * font_size() * (roomy_ ? 11 : 10) / 20;
  }
  std::string Detail(const v1::SnapshotNode& node) const;
  // "race", or "leak at alloc_74" if the box only stands for the node at fault.
  std::string Tag(const Box& box) const;
  Words WordsOf(const Box& box) const;
  std::string Title(const Box& box, const Words& words) const;
  // A cell's bgcolor attribute, if it needs one.
  std::string Background(const Box& box, bool repeated) const;
  Card Alone(const Box& box) const;
  // `brackets` are the cells of the repeats that start at the box's first row.
  void AddRows(const Box& box, uint32_t depth, const std::string& brackets, Table& table) const;

  const Structure& structure_;
  NodeText text_;
  bool roomy_;
};

}  // namespace gpugraph::picture
