#include "tests/support/daemon/made_capsule.h"

#include "core/base/capsule_file.h"
#include "core/base/checksum.h"
#include "core/capsule/pieces.h"
#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {

MadeCapsule::MadeCapsule(const v1::Snapshot& snapshot, const Bytes& start, const Bytes& end) {
  index.set_gpugraph_capsule_version(kCapsuleVersion);
  index.set_program("made");
  index.set_launch(1);
  *index.mutable_snapshot() = snapshot;
  for (int i = 0; i < snapshot.nodes_size(); ++i) index.add_nodes();
  if (end.empty()) index.set_unfinished("In the program, this launch did not end.");
  // Where neither a process nor a sanitizer has anything.
  uint64_t address = 0x5400'0000'0000;
  for (const v1::SnapshotBuffer& buffer : snapshot.buffers()) {
    if (buffer.memory() == v1::MEMORY_KIND_GRAPH) continue;
    const std::string& bytes = start.at(buffer.name());
    v1::CapsuleRegion& region = *index.add_regions();
    region.set_name(buffer.name());
    region.set_memory(buffer.memory());
    region.set_address(std::exchange(address, address + (bytes.size() / 512 + 1) * 512));
    region.set_size_bytes(bytes.size());
    region.set_movable(true);
    region.set_start_checksum(Checksum(bytes.data(), bytes.size()));
    if (!end.empty()) region.set_end_checksum(Checksum(end.at(buffer.name()).data(), bytes.size()));
    for (size_t at = 0; at < bytes.size(); at += capsule::kPieceBytes) {
      data += capsule::PackPiece(absl::string_view(bytes).substr(at, capsule::kPieceBytes));
    }
  }
}

MadeCapsule MadeCapsule::OfRun(const std::string& yaml, const std::string& device,
                               int earlier_launches) {
  const client::Context context = SharedDaemon().CreateContext({.device = device}).value();
  const client::Graph graph = context.CreateGraph(Yaml(yaml)).value();
  const v1::Snapshot snapshot = graph.Snapshot().value();
  for (int i = 0; i < earlier_launches; ++i) graph.Launch().value();
  const Bytes start = Contents(context);
  return {snapshot, start, graph.Launch().ok() ? Contents(context) : Bytes()};
}

std::string MadeCapsule::FileBytes() const {
  return CapsuleFirstLine() + data + CapsuleEnding(index);
}

}  // namespace gpugraph::test
