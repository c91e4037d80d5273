#include "core/formats/picture/cards.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "core/base/text.h"
#include "core/formats/picture/style.h"
#include "core/model/describe.h"

namespace gpugraph::picture {
namespace {

constexpr size_t kMaxTitleBytes = 32;
constexpr size_t kMaxDetailBytes = 52;
constexpr size_t kMaxTightDetailBytes = 36;
constexpr uint32_t kLeastRowsWithCount = 8;

uint32_t RepeatDepth(const Box& box) {
  uint32_t depth = 0;
  for (const Box& part : box.parts) depth = std::max(depth, RepeatDepth(part) + 1);
  return depth;
}

std::string FindingTag(const Mark& mark, absl::string_view tag) {
  if (mark.finding == nullptr) return "";
  return Coloured(ColoursOf(mark.finding->severity()).ink, Bold(Escaped(tag, tag.size())));
}

std::string OpenTable(const Mark& mark, int padding) {
  absl::string_view border = mark.critical ? kCritical : kLine;
  if (mark.finding != nullptr && mark.finding->severity() != v1::SEVERITY_NOTE) {
    border = ColoursOf(mark.finding->severity()).ink;
  }
  return absl::StrFormat(
      R"(<table border="%d" color="%s" bgcolor="white" cellborder="0" cellspacing="0" cellpadding="%d">)",
      mark.critical ? 2 : 1, border, padding);
}

// The cell beside a repeat's rows.
std::string Bracket(const Box& repeat) {
  const Block& block = *repeat.block;
  std::string text =
      Bold(absl::StrCat("×", Grouped(block.copies), block.parallel ? " in parallel" : ""));
  const bool counted = RowCount(repeat) >= kLeastRowsWithCount;
  if (counted) {
    text = absl::StrCat(Grouped(block.nodes_per_copy), "<br/>nodes<br/><font point-size=\"14\">",
                        text, "</font>");
  }
  return absl::StrFormat(
      R"(<td rowspan="%d" width="%d" bgcolor="%s" border="1" color="white">%s</td>)",
      RowCount(repeat), counted ? 36 : 24, kRepeatColours.fill, Coloured(kRepeatColours.ink, text));
}

}  // namespace

struct Cards::Table {
  uint32_t bracket_columns = 0;
  size_t title_length = 0;
  size_t detail_length = 0;
  bool critical = false;
  Card card;
};

std::string Cards::Detail(const v1::SnapshotNode& node) const {
  if (!NamedAfterWork(structure_.snapshot())) return text_.Action(node);
  // These nodes are named after what they do, so their sizes tell more.
  const v1::KernelParameters& kernel = node.kernel();
  if (kernel.has_grid()) {
    return absl::StrCat("‹", DimText(kernel.grid()), ", ", DimText(kernel.block()), "›");
  }
  if (node.has_kernel()) return "";
  if (roomy_ || !node.unknown_details().empty() || !(node.has_memcpy() || node.has_memset())) {
    const std::string action = text_.Action(node);
    const absl::string_view rest = absl::StripPrefix(action, KindName(node));
    return std::string(rest.substr(std::min(rest.find_first_not_of(":, "), rest.size())));
  }
  const v1::Extent& extent = node.memcpy().extent();
  const v1::MemsetParameters& memset = node.memset();
  return ByteSize(extent.width_bytes() * extent.height() * extent.depth() +
                  memset.width() * memset.element_size() * memset.height());
}

std::string Cards::Tag(const Box& box) const {
  if (box.mark.finding == nullptr) return "";
  std::string tag = Shorten(box.mark.finding->code(), kMaxTitleBytes);
  if (box.mark.culprit == box.node) return tag;
  return tag + " at " + Shorten(structure_.node(box.mark.culprit).name(), kMaxTitleBytes);
}

Cards::Words Cards::WordsOf(const Box& box) const {
  const size_t most_detail = roomy_ ? kMaxDetailBytes : kMaxTightDetailBytes;
  if (box.node == Structure::kNone) {
    return {box.title, Tag(box), Shorten(box.detail, most_detail), box.detail};
  }
  const v1::SnapshotNode& node = structure_.node(box.node);
  return {Shorten(node.name(), kMaxTitleBytes), Tag(box),
          Shorten((node.disabled() ? "disabled: " : "") + Detail(node), most_detail),
          absl::StrCat(node.name(), ": ", text_.Action(node), " ", LaunchText(node))};
}

std::string Cards::Title(const Box& box, const Words& words) const {
  const std::string title = Escaped(words.title, kMaxDetailBytes);
  return Spaced({roomy_ || box.kind == Box::kCollapsed ? Bold(title) : title,
                 FindingTag(box.mark, words.tag)});
}

std::string Cards::Background(const Box& box, bool repeated) const {
  absl::string_view fill = box.kind == Box::kCollapsed ? kCollapsedColours.fill
                                                       : FillOf(structure_.node(box.node).kind());
  if (fill.empty() && repeated) fill = kRepeatedFill;
  if (box.mark.finding != nullptr) fill = ColoursOf(box.mark.finding->severity()).fill;
  return fill.empty() ? "" : absl::StrCat(" bgcolor=\"", fill, "\"");
}

Card Cards::Alone(const Box& box) const {
  const Words words = WordsOf(box);

  Card card;
  card.markup = absl::StrFormat(
      R"(%s<tr><td%s tooltip="%s"><table border="0" cellspacing="0" cellpadding="1">)"
      "<tr><td>%s</td></tr>%s</table></td></tr></table>",
      OpenTable(box.mark, roomy_ ? 6 : 2), Background(box, /*repeated=*/false),
      EscapedTooltip(words.tooltip), Title(box, words),
      words.detail.empty()
          ? ""
          : "<tr><td>" + Coloured(kMuted, Escaped(words.detail, kMaxDetailBytes)) + "</td></tr>");
  card.width = Width(std::max(words.title.size() + words.tag.size(), words.detail.size()));
  if (box.node != Structure::kNone) card.nodes = {box.node};
  return card;
}

void Cards::AddRows(const Box& box, uint32_t depth, const std::string& brackets,
                    Table& table) const {
  if (box.kind == Box::kRepeat) {
    const std::string bracket = Bracket(box);
    for (const Box& part : box.parts) {
      AddRows(part, depth + 1, &part == box.parts.data() ? bracket + brackets : "", table);
    }
    return;
  }
  const Words words = WordsOf(box);
  const std::string fill = Background(box, /*repeated=*/depth > 0);

  absl::StrAppendFormat(
      &table.card.markup,
      "\n<tr><td width=\"3\" cellpadding=\"0\"%s></td><td align=\"left\"%s tooltip=\"%s\">%s </td>"
      "<td align=\"left\" port=\"n%d\" colspan=\"%d\"%s>%s</td>%s</tr>",
      fill, fill, EscapedTooltip(words.tooltip), Title(box, words), box.node,
      1 + table.bracket_columns - depth, fill,
      Coloured(kMuted, Escaped(words.detail, kMaxDetailBytes) + " "), brackets);
  table.title_length = std::max(table.title_length, words.title.size() + words.tag.size());
  table.detail_length = std::max(table.detail_length, words.detail.size());
  table.critical |= box.mark.critical;
  if (box.node != Structure::kNone) table.card.nodes.push_back(box.node);
}

Card Cards::Of(const Stack& stack) const {
  if (stack.size() == 1 && stack[0]->kind != Box::kRepeat) return Alone(*stack[0]);
  Table table;
  for (const Box* box : stack) {
    table.bracket_columns = std::max(table.bracket_columns, RepeatDepth(*box));
  }
  for (const Box* box : stack) AddRows(*box, 0, "", table);
  table.card.markup = absl::StrCat(OpenTable({.critical = table.critical}, roomy_ ? 5 : 1),
                                   table.card.markup, "</table>");
  table.card.width = Width(table.title_length + table.detail_length + 3 * table.bracket_columns);
  return std::move(table.card);
}

std::string Cards::Heading(const Box& frame) const {
  if (frame.kind == Box::kRepeat) {
    return Coloured(kRepeatColours.ink,
                    Bold(absl::StrReplaceAll(RepeatText(*frame.block), {{" x ", " × "}})));
  }
  const Words words = WordsOf(frame);
  if (frame.kind == Box::kBody) return Coloured(kMuted, Escaped(words.title, kMaxTitleBytes));
  return Spaced({Bold(Escaped(words.title, kMaxTitleBytes)),
                 Coloured(kContainerColours.ink, Escaped(words.detail, kMaxDetailBytes)),
                 FindingTag(frame.mark, words.tag)});
}

}  // namespace gpugraph::picture
