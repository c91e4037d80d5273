#include "core/plan/serial_plan.h"

#include <algorithm>
#include <vector>

#include "core/base/data_type.h"
#include "core/model/structure.h"
#include "core/plan/lower/lower.h"

namespace gpugraph {
namespace {

constexpr char kTrailBufferName[] = "[trail]";
constexpr int kMaxFinishedNames = 1000;
// Each node has one byte in the trail.
constexpr char kNodeStarted = 1;
constexpr char kNodeFinished = 2;

class ChainWriter {
 public:
  ChainWriter(const v1::Snapshot& plan, bool markers) : structure_(plan), markers_(markers) {
    *chained_.mutable_buffers() = plan.buffers();
    *chained_.mutable_conditions() = plan.conditions();
    if (markers) *chained_.add_buffers() = TrailBuffer(plan);
    for (const v1::SnapshotNode& node : plan.nodes()) last_id_ = std::max(last_id_, node.id());
  }

  v1::Snapshot Write() && {
    WriteScope(Structure::kTopLevel);
    return std::move(chained_);
  }

 private:
  void WriteScope(uint32_t scope) {
    uint32_t previous = 0;
    const auto chain = [&](v1::SnapshotNode node) {
      if (previous != 0) {
        v1::Edge& edge = *chained_.add_edges();
        edge.set_from_id(previous);
        edge.set_to_id(node.id());
      }
      previous = node.id();
      *chained_.add_nodes() = std::move(node);
    };
    for (const uint32_t index : structure_.Order(scope)) {
      const v1::SnapshotNode& node = structure_.node(index);
      const bool marked = markers_ && !node.disabled();
      if (marked) chain(Marker(index, kNodeStarted));
      chain(node);
      for (int body = 0; body < node.bodies_size(); ++body) {
        WriteScope(structure_.BodyScope(index, body));
      }
      if (marked) chain(Marker(index, kNodeFinished));
    }
  }

  v1::SnapshotNode Marker(uint32_t index, char mark) {
    v1::SnapshotNode marker;
    marker.set_id(++last_id_);
    marker.set_kind(v1::NODE_KIND_KERNEL);
    marker.set_parent_id(structure_.node(index).parent_id());
    marker.set_body_index(structure_.node(index).body_index());
    *marker.mutable_kernel() =
        FillKernel(ScalarFromBits(mark, v1::DATA_TYPE_U8), kTrailBufferName, index);
    return marker;
  }

  const Structure structure_;
  const bool markers_;
  uint32_t last_id_ = 0;
  v1::Snapshot chained_;
};

// Walks up to the innermost node that started and did not finish, and returns whether there is one.
bool FollowTrail(const Structure& structure, uint32_t scope, absl::string_view marks,
                 std::vector<uint32_t>& finished, v1::Fault& fault) {
  for (const uint32_t index : structure.Order(scope)) {
    const v1::SnapshotNode& node = structure.node(index);
    for (int body = 0; body < node.bodies_size(); ++body) {
      if (FollowTrail(structure, structure.BodyScope(index, body), marks, finished, fault)) {
        return true;
      }
    }
    if (marks[index] == kNodeStarted) {
      fault.set_node(node.name());
      return true;
    }
    if (marks[index] == kNodeFinished) finished.push_back(index);
  }
  return false;
}

}  // namespace

v1::KernelParameters FillKernel(const v1::Scalar& value, const std::string& buffer,
                                uint64_t element) {
  v1::KernelParameters fill;
  fill.set_function("fill");
  fill.set_built_in(true);
  LowerDim({}, *fill.mutable_grid());
  LowerDim({}, *fill.mutable_block());
  *fill.add_args()->mutable_scalar() = value;
  v1::ArgumentValue& out = *fill.add_args();
  out.mutable_memory()->set_buffer(buffer);
  out.mutable_memory()->set_offset(element * SizeOf(value.type()));
  out.set_range_bytes(SizeOf(value.type()));
  return fill;
}

v1::Snapshot SerialPlan(const v1::Snapshot& plan) { return ChainWriter(plan, false).Write(); }

v1::SnapshotBuffer TrailBuffer(const v1::Snapshot& plan) {
  v1::SnapshotBuffer buffer;
  buffer.set_name(kTrailBufferName);
  buffer.set_memory(v1::MEMORY_KIND_HOST);
  buffer.set_type(v1::DATA_TYPE_U8);
  buffer.set_size_bytes(std::max(plan.nodes_size(), 1));
  return buffer;
}

v1::Snapshot TrailPlan(const v1::Snapshot& plan) { return ChainWriter(plan, true).Write(); }

v1::Fault ReadTrail(const v1::Snapshot& plan, absl::string_view marks) {
  v1::Fault fault;
  std::vector<uint32_t> finished;
  FollowTrail(Structure(plan), Structure::kTopLevel, marks, finished, fault);
  fault.set_finished_count(finished.size());
  const size_t skipped = finished.size() - std::min<size_t>(finished.size(), kMaxFinishedNames);
  for (size_t i = skipped; i < finished.size(); ++i) {
    fault.add_finished(plan.nodes(finished[i]).name());
  }
  return fault;
}

}  // namespace gpugraph
