#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "core/base/text.h"
#include "core/formats/outline/outline.h"

namespace gpugraph {
namespace {

std::string OriginText(const v1::SnapshotInfo& info) {
  switch (info.origin()) {
    case v1::ORIGIN_BUILT:
      return absl::StrCat("built, and read back from its device at revision ", info.revision());
    case v1::ORIGIN_PLANNED:
      return "planned from its spec; no device has built it";
    case v1::ORIGIN_IMPORTED:
      return "imported from a DOT dump";
    case v1::ORIGIN_RECORDED:
      return "recorded from a running program";
    default:
      return "not known";
  }
}

std::string DeviceText(const v1::SnapshotInfo& info) {
  if (!info.has_device()) return info.origin() == v1::ORIGIN_PLANNED ? "none" : "not known";
  const v1::Device& device = info.device();
  if (device.kind() == v1::DEVICE_KIND_CPU) return "cpu (threads on the host, not a GPU)";
  return device.name().empty() ? device.id() : absl::StrCat(device.id(), " (", device.name(), ")");
}

std::string KindsText(const v1::Summary& summary) {
  std::vector<std::pair<std::string, uint64_t>> kinds(summary.nodes_by_kind().begin(),
                                                      summary.nodes_by_kind().end());
  std::ranges::sort(kinds, {},
                    [](const auto& kind) { return std::pair(~kind.second, kind.first); });
  return absl::StrJoin(kinds, ", ", [](std::string* out, const auto& kind) {
    absl::StrAppend(out, Grouped(kind.second), " ", kind.first);
  });
}

std::string CopiedText(const v1::Summary& summary) {
  const v1::Topology& reported = summary.info().reported();
  const bool complete =
      summary.nodes_complete() && summary.edges_complete() && summary.roots_complete();
  const auto part = [](uint64_t copied, uint64_t total, absl::string_view noun) {
    return absl::StrCat(Grouped(copied), " of ", Count(total, noun));
  };
  return absl::StrCat(complete ? "complete" : "INCOMPLETE", ", copied of reported: ",
                      part(summary.total_nodes(), reported.nodes(), "node"), ", ",
                      part(summary.total_edges(), reported.edges(), "edge"), ", ",
                      part(summary.total_roots(), reported.roots(), "root"));
}

std::string AccessesText(const v1::Summary& summary) {
  const uint64_t guessed = summary.nodes_with_guessed_accesses();
  const uint64_t unknown = summary.nodes_with_unknown_accesses();
  const uint64_t known = summary.total_nodes() - std::min(summary.total_nodes(), guessed + unknown);
  const bool recorded = summary.info().origin() == v1::ORIGIN_RECORDED;
  std::vector<std::string> parts;
  for (const auto& [count, how] :
       {std::pair(known, recorded ? "declared or measured" : "declared"),
        std::pair(guessed, "guessed from arguments"), std::pair(unknown, "not known")}) {
    if (count > 0) parts.push_back(absl::StrCat(how, " for ", Count(count, "node")));
  }
  return absl::StrJoin(parts, ", ");
}

}  // namespace

std::string SummaryText(const v1::Summary& summary) {
  const v1::SnapshotInfo& info = summary.info();
  std::string text = absl::StrCat(info.name().empty() ? "graph" : Printable(info.name()), ": ",
                                  Count(summary.total_nodes(), "node"), ", ",
                                  Count(summary.total_edges(), "edge"));
  if (summary.total_edges_with_data() > 0) {
    absl::StrAppend(&text, " (", Grouped(summary.total_edges_with_data()), " with data)");
  }
  text += '\n';
  const auto add = [&](absl::string_view title, absl::string_view value) {
    if (!value.empty()) absl::StrAppendFormat(&text, "  %-9s %s\n", title, Printable(value));
  };
  if (info.stale()) {
    add("STALE", info.stale_reason().empty() ? "the graph has changed or ended since this copy"
                                             : info.stale_reason());
  }
  add("origin", OriginText(info));
  add("device", DeviceText(info));
  add("counts", CopiedText(summary));
  add("kinds", KindsText(summary));
  add("shape",
      absl::StrCat("depth ", Grouped(summary.depth()), ", width ", Grouped(summary.width())));
  add("bytes", absl::StrCat(ByteSize(summary.bytes_copied()), " copied, ",
                            ByteSize(summary.bytes_set()), " set"));
  add("accesses", AccessesText(summary));
  return text + "  These figures describe structure. They do not show that a launch went well.\n";
}

}  // namespace gpugraph
