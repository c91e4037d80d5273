#include "core/formats/trace/trace.h"

#include <map>
#include <nlohmann/json.hpp>

#include "tests/core/analysis/graphs.h"
#include "tests/core/analysis/profile/timeline.h"

namespace gpugraph::test {
namespace {

using Events = std::vector<nlohmann::json>;

// The slices at an event's time on its track, which is how a viewer binds a flow.
std::vector<std::string> SlicesAround(const Events& events, const nlohmann::json& event) {
  std::vector<std::string> names;
  for (const nlohmann::json& slice : events) {
    if (slice["ph"] != "X" || slice["tid"] != event["tid"]) continue;
    const double since = event["ts"].get<double>() - slice["ts"].get<double>();
    if (since >= 0 && since < slice["dur"].get<double>()) names.push_back(slice["name"]);
  }
  return names;
}

TEST(Trace, KeepsOverlappingRunsApartAndDrawsEdgesAsFlows) {
  const v1::Snapshot graph = PlanExplicit(R"(
- {name: a, kernel: {function: iota, args: [x]}}
- {name: 'b"\', kernel: {function: iota, args: [y]}}
- {name: join, empty: {}, after: ['b"\']}
- {name: c, kernel: {function: add, args: [x, y, z]}, after: [a, join]})");
  const std::vector<Timed> launch = {{"a", 0, 2000}, {"b\"\\", 1000, 2500}, {"c", 4000, 1000}};
  const Events events =
      nlohmann::json::parse(ChromeTrace(graph, TimelineOf(graph, {launch, launch})))["traceEvents"];

  int slices = 0;
  std::map<int, std::string> flows;
  for (const nlohmann::json& event : events) {
    if (event["ph"] == "M") continue;
    const std::vector<std::string> around = SlicesAround(events, event);
    ASSERT_EQ(around.size(), 1) << event;
    if (event["ph"] == "X") {
      ++slices;
    } else {
      flows[event["id"]] += around[0] + (event["ph"] == "s" ? " -> " : "");
    }
  }
  EXPECT_EQ(slices, 2 * (1 + 3));
  EXPECT_EQ(flows, (std::map<int, std::string>{
                       {1, "a -> c"}, {2, "b\"\\ -> c"}, {3, "a -> c"}, {4, "b\"\\ -> c"}}));
}

}  // namespace
}  // namespace gpugraph::test
