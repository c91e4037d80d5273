// Plans that run one node at a time, and the trail that they leave.

#include "core/plan/serial_plan.h"

#include "tests/core/plan/planning.h"

namespace gpugraph::test {
namespace {

using ::testing::ElementsAre;

v1::Snapshot BranchingPlan() {
  return Planned(SpecWith(R"(
    nodes {name: "late" empty {} after: "early"}
    nodes {name: "early" empty {}}
    nodes {name: "off" memset {range {buffer: "x"}} disabled: true}
    nodes {name: "pick" conditional {type: CONDITIONAL_TYPE_IF condition: "again"
      bodies {nodes {name: "then" empty {}}}
      bodies {nodes {name: "else1" empty {}} nodes {name: "else2" empty {}}}}}
    nodes {name: "last" empty {}})"));
}

TEST(SerialPlan, ChainsEachBodyInAnOrderThatKeepsItsEdges) {
  EXPECT_THAT(EdgesOf(SerialPlan(BranchingPlan())),
              ElementsAre("early>late", "else1>else2", "late>off", "off>pick", "pick>last"));
}

// Runs the markers of a scope, with the last body of each container. False once it meets `stop`.
bool RunUntil(const std::string& stop, const Structure& trail, uint32_t scope, std::string& marks) {
  const std::vector<uint32_t> order = trail.Order(scope);
  for (const uint32_t index : order) {
    EXPECT_EQ(trail.EdgesInto(index).size(), index == order.front() ? 0 : 1);
    const v1::SnapshotNode& node = trail.node(index);
    if (node.name() == stop) return false;
    if (node.name().empty()) {
      const auto& args = node.kernel().args();
      marks.at(args[1].memory().offset()) = static_cast<char>(args[0].scalar().integer());
    }
    if (node.bodies().empty()) continue;
    if (!RunUntil(stop, trail, trail.BodyScope(index, node.bodies_size() - 1), marks)) return false;
  }
  return true;
}

v1::Fault FaultAt(const std::string& stop, const v1::Snapshot& plan) {
  std::string marks(TrailBuffer(plan).size_bytes(), 0);
  RunUntil(stop, Structure(TrailPlan(plan)), Structure::kTopLevel, marks);
  return ReadTrail(plan, marks);
}

TEST(Trail, NamesTheInnermostUnfinishedNodeAndThoseThatRan) {
  const v1::Snapshot plan = BranchingPlan();
  for (const std::string name : {"early", "late", "pick", "else1", "else2", "last"}) {
    EXPECT_EQ(FaultAt(name, plan).node(), name);
  }
  EXPECT_THAT(FaultAt("else2", plan).finished(), ElementsAre("early", "late", "else1"));
  const v1::Fault none = FaultAt("nowhere", plan);
  EXPECT_EQ(none.node(), "");
  EXPECT_THAT(none.finished(), ElementsAre("early", "late", "else1", "else2", "pick", "last"));
}

TEST(Trail, ListsOnlyTheLastThousand) {
  v1::GraphSpec spec;
  for (int i = 0; i < 1003; ++i) {
    v1::Node& node = *spec.add_nodes();
    node.set_name(absl::StrCat("n", i));
    node.mutable_empty();
  }
  const v1::Fault fault = FaultAt("n1002", Planned(spec));
  EXPECT_EQ(fault.finished_count(), 1002);
  ASSERT_EQ(fault.finished_size(), 1000);
  EXPECT_EQ(fault.finished(0), "n2");
}

}  // namespace
}  // namespace gpugraph::test
