#include "core/formats/picture/dot_writer.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/formats/picture/rows.h"
#include "core/formats/picture/stacks.h"
#include "core/formats/picture/style.h"

namespace gpugraph::picture {
namespace {

// A card, a connector or a frame. Arrows join cards only, so a frame lends its first and last.
struct Shape {
  std::string entry;
  std::string exit;
  std::string cluster;  // empty unless it is a frame
  uint32_t width = 0;
  uint32_t columns = 1;
  std::string statements;
};

class SceneWriter {
 public:
  SceneWriter(const Cards& cards, uint32_t least_stack_rows)
      : cards_(cards), least_stack_rows_(least_stack_rows) {}

  Drawing Write(const Box& graph) && {
    // `dot` keeps unconnected parts in order inside a cluster, and reverses them outside one.
    drawing_.statements = absl::StrCat("subgraph cluster_graph {\ngraph [style=invis];\n",
                                       Contents(graph).statements, "}\n");
    return std::move(drawing_);
  }

 private:
  Shape NewShape(const std::string& attributes, uint32_t width) {
    const std::string name = absl::StrCat("s", drawing_.shapes++);
    return {name, name, "", width, 1, absl::StrCat(name, " [", attributes, "];\n")};
  }

  Shape CardShape(const Stack& stack) {
    const Card card = cards_.Of(stack);
    Shape shape = NewShape(absl::StrCat("label=<", card.markup, ">"), card.width);
    for (const uint32_t node : card.nodes) {
      drawing_.ports[node] =
          card.nodes.size() == 1 ? shape.entry : absl::StrCat(shape.entry, ":n", node);
    }
    drawing_.has_stacks |= stack.size() > 1 || RowCount(*stack[0]) > 1;
    for (const Box* box : stack) drawing_.has_repeats |= box->kind == Box::kRepeat;
    return shape;
  }

  Shape Connector(uint32_t number) {
    return NewShape(absl::StrFormat(R"(shape=circle width=0.24 fixedsize=true fontsize=8 )"
                                    R"(color="%s" fontcolor="%s" label="%d")",
                                    kLine, kMuted, number),
                    0);
  }

  Shape FrameShape(const Box& box) {
    Shape shape = Contents(box);
    Colours colours = box.kind == Box::kBody ? Colours{kLine, "white"} : kContainerColours;
    if (box.kind == Box::kRepeat) colours = {kRepeatColours.ink, kRepeatedFill};
    if (box.mark.critical) colours.ink = kCritical;
    if (box.mark.finding != nullptr) colours = ColoursOf(box.mark.finding->severity());
    drawing_.has_repeats |= box.kind == Box::kRepeat;
    const std::string heading = cards_.Heading(box);
    shape.cluster = absl::StrCat("cluster_", drawing_.shapes++);
    shape.width += kGapWidth;
    shape.statements = absl::StrFormat(
        "subgraph %s {\ngraph [label=<%s> style=\"rounded,filled%s\" color=\"%s\" fillcolor=\"%s\" "
        "penwidth=%d];\n%s}\n",
        shape.cluster, heading.empty() ? " " : heading, box.kind == Box::kBody ? ",dashed" : "",
        colours.ink, colours.fill, box.mark.critical ? 2 : 1, shape.statements);
    return shape;
  }

  std::string Arrow(const Shape& from, const Shape& to, const Link& link) {
    std::string attributes;
    if (!from.cluster.empty()) absl::StrAppend(&attributes, " ltail=", from.cluster);
    if (!to.cluster.empty()) absl::StrAppend(&attributes, " lhead=", to.cluster);
    if (link.critical)
      absl::StrAppend(&attributes, " color=\"", kCritical, "\" penwidth=2 weight=4");
    if (link.has_data) attributes += " style=dashed";
    drawing_.has_data_edges |= link.has_data;
    return absl::StrCat(from.exit, " -> ", to.entry, " [", attributes, " ];\n");
  }

  // The parts of a box, without a frame.
  Shape Contents(const Box& box) {
    if (box.parts.empty()) {
      return NewShape(absl::StrCat("label=<", Coloured(kMuted, "no nodes"), ">"), 2 * kGapWidth);
    }
    const auto [stacks, links] = StackChains(box, least_stack_rows_);
    std::vector<Shape> shapes;
    std::vector<Breadth> breadths;
    for (const Stack& stack : stacks) {
      shapes.push_back(IsFlat(*stack[0]) ? CardShape(stack) : FrameShape(*stack[0]));
      breadths.push_back({shapes.back().width, shapes.back().columns});
    }
    const std::vector<Slot> slots = WrapIntoRows(breadths, links);
    drawing_.most_abreast = std::max(drawing_.most_abreast, MostAbreast(slots));
    std::vector<std::string> rows(std::ranges::max(slots, {}, &Slot::row).row + 1);
    for (size_t i = 0; i < shapes.size(); ++i) rows[slots[i].row] += shapes[i].statements;
    if (rows.size() > 1) rows[0] += Indent(shapes, slots);
    const std::string arrows = Arrows(shapes, slots, links, rows);

    Shape whole = Extent(shapes, slots, links);
    for (const std::string& row : rows) whole.statements += row;
    whole.statements += arrows;
    return whole;
  }

  // Lines the first row up with the others, which start at a connector.
  std::string Indent(const std::vector<Shape>& shapes, const std::vector<Slot>& slots) {
    Shape spacer = NewShape("style=invis label=\"\"", 0);
    for (size_t i = 0; i < shapes.size(); ++i) {
      if (slots[i].level > 0) continue;
      absl::StrAppend(&spacer.statements, spacer.exit, " -> ", shapes[i].entry,
                      " [style=invis];\n");
    }
    return spacer.statements;
  }

  // An arrow to another row stops at a numbered connector, and goes on from its twin.
  std::string Arrows(const std::vector<Shape>& shapes, const std::vector<Slot>& slots,
                     const std::vector<Link>& links, std::vector<std::string>& rows) {
    std::string arrows;
    absl::btree_map<uint32_t, uint32_t> numbers;                  // by source
    absl::btree_map<std::pair<uint32_t, uint32_t>, Shape> twins;  // by source and row
    for (const Link& link : links) {
      const Slot from = slots[link.from];
      const Slot to = slots[link.to];
      if (from.row == to.row) {
        drawing_.arrow_steps += std::max(to.level, from.level + 1) - from.level;
        arrows += Arrow(shapes[link.from], shapes[link.to], link);
        continue;
      }
      drawing_.arrow_steps += 2;
      if (numbers.try_emplace(link.from, drawing_.connectors + 1).second) {
        const Shape stop = Connector(++drawing_.connectors);
        rows[from.row] += stop.statements;
        arrows += Arrow(shapes[link.from], stop, link);
      }
      Shape& twin = twins[{link.from, to.row}];
      if (twin.entry.empty()) {
        twin = Connector(numbers[link.from]);
        rows[to.row] += twin.statements;
      }
      arrows += Arrow(twin, shapes[link.to], link);
    }
    return arrows;
  }

  // The shapes taken as one, entered and left at the ends of their longest run within a row.
  static Shape Extent(const std::vector<Shape>& shapes, const std::vector<Slot>& slots,
                      const std::vector<Link>& links) {
    std::vector<Shape> runs;
    runs.reserve(shapes.size());
    for (const Shape& shape : shapes) {
      runs.push_back({shape.entry, shape.exit, "", shape.width, shape.columns});
    }
    for (const Link& link : links) {
      const Shape& before = runs[link.from];
      const uint32_t columns = before.columns + shapes[link.to].columns;
      if (link.from >= link.to || slots[link.from].row != slots[link.to].row ||
          columns <= runs[link.to].columns) {
        continue;
      }
      runs[link.to] = {before.entry, shapes[link.to].exit, "",
                       before.width + kGapWidth + shapes[link.to].width, columns};
    }
    Shape whole = std::ranges::max(runs, {}, &Shape::columns);
    whole.width = std::ranges::max(runs, {}, &Shape::width).width;
    return whole;
  }

  const Cards& cards_;
  const uint32_t least_stack_rows_;
  Drawing drawing_;
};

}  // namespace

Drawing WriteScene(const Scene& scene, const Cards& cards, uint32_t least_stack_rows) {
  return SceneWriter(cards, least_stack_rows).Write(scene.graph);
}

}  // namespace gpugraph::picture
