#include "core/formats/picture/render.h"

#include <cstdlib>

#include "tests/support/paths.h"
#include "tests/support/status.h"

namespace gpugraph::test {
namespace {

constexpr char kTwoNodes[] = "digraph { a -> b }";

TEST(Render, GivesDotBackAsItIs) { EXPECT_EQ(*Render(kTwoNodes, ImageFormat::kDot), kTwoNodes); }

TEST(Render, WritesPng) {
  const absl::StatusOr<std::string> image = Render(kTwoNodes, ImageFormat::kPng);
  if (absl::IsFailedPrecondition(image.status())) GTEST_SKIP() << image.status();
  ASSERT_OK(image);
  EXPECT_THAT(*image, testing::StartsWith("\x89PNG"));
}

TEST(Render, WithoutGraphvizPluginsWritesSvgAndSaysWhatPngNeeds) {
  const TempDir empty;
  setenv("GVBINDIR", empty.path().c_str(), /*replace=*/1);
  EXPECT_THAT(Render(kTwoNodes, ImageFormat::kSvg).value_or(""), testing::HasSubstr("</svg>"));
  EXPECT_THAT(Render(kTwoNodes, ImageFormat::kPng),
              FailsWith(absl::StatusCode::kFailedPrecondition, "pango plugin"));
  unsetenv("GVBINDIR");
}

TEST(Render, PassesOnWhatGraphvizSays) {
  EXPECT_THAT(Render("digraph { a -> }", ImageFormat::kSvg),
              FailsWith(absl::StatusCode::kInternal, "syntax error"));
}

}  // namespace
}  // namespace gpugraph::test
