#include "core/device/name_accesses.h"

#include <gmock/gmock.h>

#include "core/analysis/checks/undeclared_access.h"
#include "core/formats/graph_file/graph_file.h"
#include "core/plan/offline_plan.h"

namespace gpugraph::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// As the driver lays out 8,000 bytes and then 8,000 more. The kernel was given `a`.
class MeasuredPlaces : public testing::Test {
 protected:
  static constexpr uint64_t kA = 0x7f00'0000'0000;
  static constexpr uint64_t kB = kA + 8192;

  std::vector<std::string> Found(const std::vector<TouchedRun>& runs, bool rounded = false) {
    v1::MeasuredNode measured;
    NameAccesses({.runs = runs, .rounded = rounded, .spans = spans_}, places_, LineOf, measured);
    return Messages(measured);
  }
  std::vector<std::string> FoundAtFault(const std::vector<SeenAccess>& accesses) {
    v1::MeasuredNode measured;
    NameBadAccess({.accesses = accesses}, places_, LineOf, measured);
    return Messages(measured);
  }
  std::vector<std::string> Messages(v1::MeasuredNode measured) {
    const GraphFile file = ParseGraphFile(R"(
        modules: [{name: m, ptx: "..."}]
        buffers: [{name: a, type: f64, count: 1000}, {name: b, type: f64, count: 1000}]
        nodes: [{name: k, kernel: {module: m, function: k, block: 1, args: [a], writes: [a]}}])",
                                          "g.yaml")
                               .value();
    gap_ = measured.gap();
    measured.set_node("k");
    v1::LaunchResult result;
    *result.add_measured() = std::move(measured);
    std::vector<std::string> found;
    for (const v1::CheckReport report =
             CheckDeclaredAccesses(PlanOffline(file.spec).value(), result);
         const v1::Finding& one : report.findings()) {
      found.push_back(one.code() + ": " + one.message());
    }
    return found;
  }
  static v1::SourceLocation LineOf(uint32_t instruction) {
    v1::SourceLocation location;
    location.set_file("k.cu");
    location.set_line(instruction);
    return location;
  }
  static auto Says(const std::string& text) { return ElementsAre(testing::HasSubstr(text)); }

  const std::string a_ = "a";
  const std::string b_ = "b";
  std::vector<BufferPlace> places_ = {{&a_, kA, kA + 8000, true}, {&b_, kB, kB + 8000}};
  std::string gap_;
  std::vector<InstructionSpan> spans_;
};

TEST_F(MeasuredPlaces, TheLineIsThatOfTheInstructionWhichWentFurthest) {
  spans_ = {{1, {kA, kA + 8000, Touch::kWrite}},
            {2, {kA, kA + 8100, Touch::kWrite}},
            {3, {kA + 8, kA + 8008, Touch::kWrite}},
            {4, {kA - 8, kA + 8100, Touch::kRead}},
            {5, {kB, kB + 8000, Touch::kWrite}}};
  EXPECT_THAT(Found({{kA, kA + 8100, Touch::kWrite}}), Says("index at k.cu:2 against"));
  EXPECT_THAT(Found({{kA - 8, kA + 80, Touch::kRead}}), Says("index at k.cu:4 against"));
  EXPECT_THAT(Found({{kA - 8, kA + 80, Touch::kWrite}}), Says("index against"));
  EXPECT_THAT(FoundAtFault({{kA + (1 << 30), 8, Touch::kWrite, 9}}), Says("index at k.cu:9 "));
}

TEST_F(MeasuredPlaces, AnOverrunHasItsBytesAndWhoseTheyAre) {
  EXPECT_THAT(Found({{kA, kA + 8800, Touch::kWrite}}),
              Says("out-of-bounds: `k` was measured to write 800 bytes past the end of `a`, as "
                   "a[1000:1100]. That reaches bytes 0 to 607 of b."));
  EXPECT_THAT(Found({{kA + 8000, kA + 8008, Touch::kRead}}), Says("read 8 bytes past the end"));
  EXPECT_THAT(Found({{kA + 8016, kA + 8024, Touch::kWrite}, {kB + 16, kB + 24, Touch::kWrite}}),
              Says("a[1002:1027]. That reaches bytes 16 to 23 of b."));
  EXPECT_THAT(Found({{kA - 8, kA + 16, Touch::kRead}}),
              Says("8 bytes that start 8 bytes before `a`"));
}

TEST_F(MeasuredPlaces, BuffersThatAbutAreToldApartByWhichWasGiven) {
  places_[1].begin = kA + 8000;
  EXPECT_THAT(Found({{kA, kA + 8016, Touch::kWrite}}), Says("16 bytes past the end of `a`"));
  EXPECT_THAT(Found({{kA + 8000, kA + 8016, Touch::kWrite}}), Says("undeclared-access"));
}

TEST_F(MeasuredPlaces, TheRightfulUseOfANeighbourIsNotCountedAsOverrun) {
  places_[1].given = true;
  EXPECT_THAT(Found({{kA, kB + 8000, Touch::kWrite}}),
              testing::Contains(testing::HasSubstr(
                  "192 bytes past the end of `a`, as a[1000:1024]. It goes on into `b`.")));
}

TEST_F(MeasuredPlaces, WhatIsWithinBoundsRoundedOrFarAwayIsNoOverrun) {
  EXPECT_THAT(Found({{kA, kA + 8000, Touch::kRead}, {kA, kA + 8000, Touch::kWrite}}), IsEmpty());
  EXPECT_EQ(gap_, "");
  places_[0].end -= 8;
  EXPECT_THAT(Found({{kA, kA + 8000, Touch::kWrite}}, /*rounded=*/true), IsEmpty());
  EXPECT_THAT(Found({{kA + (1 << 30), kA + (1 << 30) + 4, Touch::kWrite}}), IsEmpty());
  EXPECT_THAT(gap_, testing::HasSubstr("4 bytes"));
}

TEST_F(MeasuredPlaces, ABadAccessIsPlacedUnlessThatWouldTellAnAddress) {
  EXPECT_THAT(FoundAtFault({{kA, 8, Touch::kRead}, {kA + (8 << 20), 8, Touch::kWrite}}),
              Says("write 8 bytes past the end of `a`, as a[1048576"));
  EXPECT_THAT(FoundAtFault({{64, 4, Touch::kWrite}}), IsEmpty());
}

}  // namespace
}  // namespace gpugraph::test
