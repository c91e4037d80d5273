#include "core/analysis/checks/undeclared_access.h"

#include <gmock/gmock.h>

#include "tests/support/text_proto.h"

namespace gpugraph::test {
namespace {

// The node lists bytes 0 to 63 of x as read, and 64 to 191 as written in two halves.
std::string UndeclaredIn(const std::string& access) {
  const auto snapshot = Parse<v1::Snapshot>(R"(nodes { id: 1 name: "k" kind: NODE_KIND_KERNEL
    accesses { resource: RESOURCE_BUFFER name: "x" mode: ACCESS_MODE_READ width_bytes: 64 }
    accesses { resource: RESOURCE_BUFFER name: "x" mode: ACCESS_MODE_WRITE offset: 128 width_bytes: 64 }
    accesses { resource: RESOURCE_BUFFER name: "x" mode: ACCESS_MODE_WRITE offset: 64 width_bytes: 64 } })");
  const auto result = Parse<v1::LaunchResult>(
      "measured { node: 'k' accesses { resource: RESOURCE_BUFFER " + access + " } }");
  const v1::CheckReport report = CheckDeclaredAccesses(snapshot, result);
  return report.findings().empty() ? "" : report.findings(0).message();
}

TEST(UndeclaredAccess, IsAByteThatNoListedRangeCovers) {
  using testing::StartsWith;
  EXPECT_EQ(UndeclaredIn("name: 'x' mode: ACCESS_MODE_READ width_bytes: 192"), "");
  EXPECT_EQ(UndeclaredIn("name: 'x' mode: ACCESS_MODE_WRITE offset: 64 width_bytes: 128"), "");
  EXPECT_THAT(UndeclaredIn("name: 'x' mode: ACCESS_MODE_WRITE offset: 60 width_bytes: 8"),
              StartsWith("`k` writes bytes 60 to 63 of x"));
  EXPECT_THAT(
      UndeclaredIn("name: 'x' mode: ACCESS_MODE_READ width_bytes: 4 rows: 3 row_pitch: 100"),
      StartsWith("`k` reads bytes 200 to 203 of x"));
  EXPECT_THAT(UndeclaredIn("name: 'y' mode: ACCESS_MODE_READ width_bytes: 4"),
              StartsWith("`k` reads bytes 0 to 3 of y"));
}

}  // namespace
}  // namespace gpugraph::test
