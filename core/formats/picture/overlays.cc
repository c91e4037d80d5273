#include "core/formats/picture/overlays.h"

#include <utility>
#include <vector>

#include "absl/container/btree_map.h"
#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "core/base/data_type.h"
#include "core/base/text.h"
#include "core/formats/picture/style.h"
#include "core/model/footprint.h"

namespace gpugraph::picture {
namespace {

constexpr uint32_t kMostRaceLines = 8;
constexpr uint32_t kMostBuffers = 24;
constexpr uint32_t kMostBufferArrows = 100;

struct Use {
  bool reads = false;
  bool writes = false;
};
using Users = absl::btree_map<uint32_t, Use>;

std::string BufferShape(const std::string& name, const v1::SnapshotBuffer& buffer) {
  std::string size = buffer.size_bytes() == 0 ? "" : ByteSize(buffer.size_bytes());
  if (const uint32_t element = SizeOf(buffer.type()); element != 0) {
    size = absl::StrCat(Grouped(buffer.size_bytes() / element), " ", TypeName(buffer.type()));
  }
  return absl::StrFormat(
      "%s [shape=cylinder style=filled fillcolor=\"#fbf8f0\" color=\"%s\" margin=\"0.1,0.08\" "
      "label=<%s>];\n",
      name, kLine, Spaced({Bold(Escaped(buffer.name(), 32)), Coloured(kMuted, size)}));
}

// A buffer stands after the nodes that first write it. For `dot` its other arrows all lead away
// from it, whichever way they point, so that they do not bend the flow of the nodes.
std::string UseArrows(const std::string& buffer, const Users& users, const Drawing& drawing) {
  std::string arrows;
  bool read = false;
  for (const auto& [node, use] : users) {
    read |= use.reads;
    absl::string_view direction = use.writes && read ? "back" : "forward";
    if (use.reads && use.writes) direction = "both";
    const std::string& port = drawing.ports.at(node);
    absl::StrAppendFormat(&arrows, "%s -> %s [color=\"%s\" dir=%s minlen=%d];\n",
                          read ? buffer : port, read ? port : buffer, use.writes ? kWrites : kReads,
                          direction, arrows.empty() || !read ? 1 : 0);
  }
  return arrows;
}

}  // namespace

std::string RaceStatements(const Marks& marks, const Drawing& drawing) {
  std::string statements;
  // `dot` mishandles a port on a line between neighbours in one column.
  const auto card = [&](uint32_t node) {
    const std::string& port = drawing.ports.at(node);
    return port.substr(0, port.find(':'));
  };
  uint32_t lines = 0;
  for (const Marks::Race& race : marks.races()) {
    if (race.first == race.second || !drawing.ports.contains(race.first) ||
        !drawing.ports.contains(race.second)) {
      continue;
    }
    if (++lines > kMostRaceLines) break;
    absl::StrAppendFormat(
        &statements, "%s -> %s [constraint=false dir=none style=dotted penwidth=2 color=\"%s\"];\n",
        card(race.first), card(race.second), ColoursOf(race.finding->severity()).ink);
  }
  return statements;
}

BufferOverlay DrawBuffers(const v1::Snapshot& snapshot, const Drawing& drawing) {
  absl::flat_hash_map<absl::string_view, Users> uses;
  for (const auto& [node, port] : drawing.ports) {
    for (const v1::Access& access : snapshot.nodes(static_cast<int>(node)).accesses()) {
      if (access.resource() != v1::RESOURCE_BUFFER) continue;
      Use& use = uses[access.name()][node];
      use.reads |= !Writes(access) || access.mode() == v1::ACCESS_MODE_READ_WRITE;
      use.writes |= Writes(access);
    }
  }
  BufferOverlay overlay;
  size_t arrows = 0;
  for (const v1::SnapshotBuffer& buffer : snapshot.buffers()) {
    const auto users = uses.find(buffer.name());
    if (users == uses.end() || arrows + users->second.size() > kMostBufferArrows) continue;
    const std::string name = absl::StrCat("b", overlay.buffers);
    overlay.statements += BufferShape(name, buffer) + UseArrows(name, users->second, drawing);
    arrows += users->second.size();
    if (++overlay.buffers == kMostBuffers) break;
  }
  return overlay;
}

}  // namespace gpugraph::picture
