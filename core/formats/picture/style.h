// A picture's colours, and text in Graphviz's HTML-like labels.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "gpugraph/v1/finding.pb.h"
#include "gpugraph/v1/snapshot.pb.h"

namespace gpugraph::picture {

inline constexpr absl::string_view kInk = "#1f2933";
inline constexpr absl::string_view kMuted = "#66727f";
inline constexpr absl::string_view kLine = "#a3adb8";
inline constexpr absl::string_view kCritical = "#1d5fbf";
inline constexpr absl::string_view kWrites = "#b4651a";
inline constexpr absl::string_view kReads = "#2a8a78";

struct Colours {
  absl::string_view ink;
  absl::string_view fill;
};

inline constexpr Colours kRepeatColours = {"#3f6b12", "#d5eab9"};
inline constexpr absl::string_view kRepeatedFill = "#f2f9e8";
inline constexpr Colours kContainerColours = {"#5b4a9e", "#f5f3fc"};
inline constexpr Colours kCollapsedColours = {kMuted, "#e8ebef"};

Colours ColoursOf(v1::Severity severity);
// Empty for a kernel, which is the usual thing.
absl::string_view FillOf(v1::NodeKind kind);

// Any bytes as text for an HTML-like label, cut to `max_bytes`.
std::string Escaped(absl::string_view text, size_t max_bytes);
// The same, for the value of a tooltip inside one.
std::string EscapedTooltip(absl::string_view text);
// These take and give markup. Graphviz refuses an empty element, so for no text they give none.
std::string Bold(absl::string_view markup);
std::string Coloured(absl::string_view colour, absl::string_view markup);
// Puts a gap between the pieces that are not empty. SVG drops spaces at the start of a piece.
std::string Spaced(std::vector<std::string> pieces);

}  // namespace gpugraph::picture
