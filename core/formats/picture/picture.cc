#include "core/formats/picture/picture.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/analysis/fold/fold.h"
#include "core/base/text.h"
#include "core/findings/report.h"
#include "core/findings/report_text.h"
#include "core/formats/outline/node_text.h"
#include "core/formats/picture/cards.h"
#include "core/formats/picture/dot_writer.h"
#include "core/formats/picture/marks.h"
#include "core/formats/picture/overlays.h"
#include "core/formats/picture/scene.h"
#include "core/formats/picture/style.h"
#include "core/model/describe.h"

namespace gpugraph {
namespace picture {
namespace {

// `dot` lays out this much in about a second, whatever its shape.
constexpr uint32_t kMostNodes = 400;
constexpr uint32_t kMostShapes = 160;
constexpr uint32_t kMostArrowSteps = 400;

// Once nodes are collapsed anyway, a picture that fits the screen says more than a long one.
constexpr uint32_t kMostShapesAbreast = 20;
constexpr uint32_t kMostConnectors = 8;

constexpr uint32_t kMostNodesWithRoom = 24;
constexpr int kMostListedFindings = 5;

constexpr char kPreamble[] = R"(digraph gpugraph {
graph [rankdir=LR compound=true nodesep=0.3 ranksep=%4$g pad=0.2 bgcolor=white tooltip=" "
       fontname="Arial,sans-serif" fontsize=%1$d fontcolor="%2$s" labelloc=t labeljust=l];
node [shape=plain fontname="Arial,sans-serif" fontsize=%1$d fontcolor="%2$s" tooltip=" "];
edge [color="%3$s" arrowsize=0.7 tooltip=" "];
)";

// The smaller the graph, the longer a chain may be and still have a box and an arrow for each node.
uint32_t LeastStackRows(uint32_t nodes) {
  if (nodes > kMostNodesWithRoom) return 0;
  return nodes > kMostNodesWithRoom / 2 ? 3 : 6;
}

bool Fits(const Scene& scene, const Drawing& drawing) {
  if (drawing.shapes > kMostShapes || drawing.arrow_steps > kMostArrowSteps) return false;
  return scene.collapsed_nodes == 0 ||
         (drawing.most_abreast <= kMostShapesAbreast && drawing.connectors <= kMostConnectors);
}

std::string Subtitle(const v1::Snapshot& snapshot) {
  const v1::SnapshotInfo& info = snapshot.info();
  std::vector<std::string> parts = {Count(snapshot.nodes_size(), "node"),
                                    Count(snapshot.edges_size(), "edge")};
  if (info.origin() != v1::ORIGIN_UNSPECIFIED) {
    parts.push_back(EnumWords(v1::Origin_Name(info.origin()), "ORIGIN_"));
  }
  if (info.has_device()) parts.push_back("on " + Escaped(info.device().id(), 32));
  if (info.stale()) parts.emplace_back("stale");
  return absl::StrJoin(parts, " · ");
}

std::string Legend(const Structure& structure, const Marks& marks, const Drawing& drawing,
                   const std::optional<v1::Profile>& profile) {
  std::vector<std::string> parts;
  const auto add = [&](absl::string_view colour, absl::string_view sign,
                       absl::string_view meaning) {
    parts.push_back(Coloured(colour, Bold(sign)) + Coloured(kMuted, meaning));
  };
  const std::string time = profile ? TimeText(profile->critical_path_nanos()) : "";
  if (marks.critical_length() > (profile ? 0 : 1) &&
      marks.critical_length() == structure.node_count()) {
    add(kMuted, "",
        absl::StrCat("One chain: the critical path is the whole graph",
                     profile ? ", measured at " + time : "", "."));
  } else if (profile && marks.critical_length() > 0) {
    add(kCritical, "Measured critical path: ",
        absl::StrCat(time, " in ", Count(marks.critical_length(), "node"), "."));
  } else if (marks.critical_length() > 1) {
    add(kCritical, "Critical path: ",
        absl::StrCat("the longest chain, of ", Count(marks.critical_length(), "node"), "."));
  }
  if (drawing.has_stacks) add(kMuted, "", "Stacked nodes run from top to bottom.");
  if (drawing.has_repeats) add(kRepeatColours.ink, "×N: ", "the first of N copies.");
  if (std::ranges::any_of(structure.snapshot().nodes(), [&](const v1::SnapshotNode& node) {
        return NamedAfterWork(structure.snapshot()) && node.kernel().has_grid();
      })) {
    add(kMuted, "", "Sizes are ‹grid, block›.");
  }
  if (drawing.connectors > 0) add(kMuted, "", "Circles with the same number are one point.");
  if (drawing.has_data_edges) add(kMuted, "", "A dashed edge has a port or a type.");
  return Spaced(parts);
}

std::string BufferLegend(const v1::Snapshot& snapshot, const BufferOverlay& overlay) {
  const auto unknown = std::ranges::count(snapshot.nodes(), v1::ACCESS_SOURCE_UNSPECIFIED,
                                          &v1::SnapshotNode::access_source);
  return absl::StrCat(
      Coloured(kReads, Bold("Reads ")), Coloured(kMuted, "and "),
      Coloured(kWrites, Bold("writes ")),
      Coloured(kMuted, absl::StrCat("of the drawn nodes, for ", overlay.buffers, " of ",
                                    Count(snapshot.buffers_size(), "buffer"), ".",
                                    unknown == 0 ? ""
                                                 : "  Those of " + Count(unknown, "node") +
                                                       " are not known.")));
}

void ListFindings(const v1::Snapshot& snapshot, const v1::CheckReport& report,
                  std::vector<std::string>& lines) {
  const int listed = std::min(report.findings_size(), kMostListedFindings);
  for (int i = 0; i < listed; ++i) {
    const v1::Finding& finding = report.findings(i);
    const absl::string_view message = finding.message();
    const size_t first_sentence = std::min(message.find(". "), message.find(".\n"));
    const std::string owner = IsOfGraph(finding, snapshot) ? "" : " in " + OwnerText(finding);
    const std::string code =
        absl::StrCat(EnumWords(v1::Severity_Name(finding.severity()), "SEVERITY_"), " ",
                     finding.code(), owner, ": ");
    lines.push_back(
        absl::StrCat(Coloured(ColoursOf(finding.severity()).ink, Bold(Escaped(code, 60))),
                     Escaped(message.substr(0, first_sentence), 160)));
  }
  uint64_t more = report.findings_size() - listed;
  for (const auto& [code, count] : report.omitted()) more += count;
  if (more > 0) {
    lines.push_back(
        Coloured(kMuted, "and " + Count(more, "more finding") + ": see gpugraph check"));
  }
}

std::string Caption(const v1::Snapshot& snapshot, const std::vector<std::string>& lines) {
  const std::string& name = snapshot.info().name();
  std::string rows = absl::StrCat("<tr><td align=\"left\"><font point-size=\"16\">",
                                  Bold(name.empty() ? "graph" : Escaped(name, 64)), "</font>   ",
                                  Coloured(kMuted, Subtitle(snapshot)), "</td></tr>\n");
  for (const std::string& line : lines) {
    if (!line.empty()) absl::StrAppend(&rows, "<tr><td align=\"left\">", line, "</td></tr>\n");
  }
  return absl::StrCat("label=<<table border=\"0\" cellspacing=\"0\" cellpadding=\"2\">\n", rows,
                      "<tr><td height=\"6\"></td></tr></table>>;\n");
}

Picture Draw(const Structure& structure, const v1::CheckReport& report,
             const PictureOptions& options) {
  const Folding folding = options.fold ? FoldIfLarge(structure) : Unfolded(structure);
  const Marks marks(structure, folding, report, options.profile);
  const bool roomy = structure.node_count() <= kMostNodesWithRoom;
  const Cards cards(structure, roomy);
  Scene scene;
  Drawing drawing;
  for (uint32_t budget = kMostNodes; budget > 0; budget = budget * 2 / 3) {
    scene = BuildScene(structure, folding, marks, budget);
    drawing = WriteScene(scene, cards, LeastStackRows(structure.node_count()));
    if (Fits(scene, drawing)) break;
  }

  std::vector<std::string> lines = {Legend(structure, marks, drawing, options.profile)};
  if (scene.collapsed_nodes > 0) {
    lines.push_back(absl::StrCat("Too large to draw whole: ", Grouped(scene.collapsed_nodes),
                                 " of ", Count(structure.node_count(), "node"),
                                 " are collapsed into the grey boxes."));
  }
  std::string overlays = RaceStatements(marks, drawing);
  if (options.buffers) {
    const BufferOverlay buffers = DrawBuffers(structure.snapshot(), drawing);
    overlays += buffers.statements;
    lines.push_back(BufferLegend(structure.snapshot(), buffers));
  }
  ListFindings(structure.snapshot(), report, lines);
  return {
      absl::StrCat(absl::StrFormat(kPreamble, cards.font_size(), kInk, kLine, roomy ? 0.5 : 0.33),
                   drawing.statements, overlays, Caption(structure.snapshot(), lines), "}\n"),
      scene.collapsed_nodes};
}

}  // namespace
}  // namespace picture

Picture DrawPicture(const v1::Snapshot& snapshot, const v1::CheckReport& report,
                    const PictureOptions& options) {
  return picture::Draw(Structure(snapshot), report, options);
}

}  // namespace gpugraph
