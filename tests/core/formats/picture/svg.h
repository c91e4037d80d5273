// A graph drawn as SVG, taken apart as far as the tests need.
#pragma once

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "core/analysis/checks/checks.h"
#include "core/formats/picture/picture.h"
#include "core/formats/picture/render.h"
#include "tests/core/analysis/graphs.h"

namespace gpugraph::test {

class Svg {
 public:
  explicit Svg(const v1::Snapshot& snapshot, const PictureOptions& options = {})
      : picture_(DrawPicture(snapshot, RunChecks(snapshot), options)),
        source_(ValueOrFail(Render(picture_.dot, ImageFormat::kSvg))) {}

  const Picture& picture() const { return picture_; }
  const std::string& source() const { return source_; }

  // Each element with this name, from after its name up to the next tag.
  std::vector<std::string> Elements(const std::string& name) const {
    std::vector<std::string> found;
    for (const absl::string_view tag : absl::StrSplit(source_, '<')) {
      if (absl::StartsWith(tag, name + " ")) found.emplace_back(tag.substr(name.size()));
    }
    return found;
  }

  static double Number(const std::string& element, const std::string& attribute) {
    return std::stod(element.substr(element.find(" " + attribute + "=\"") + attribute.size() + 3));
  }

  // What a reader sees.
  std::vector<std::string> Words() const {
    std::vector<std::string> texts;
    for (const std::string& element : Elements("text")) {
      const std::string words =
          absl::StrReplaceAll(element.substr(element.find('>') + 1), {{"&lt;", "<"},
                                                                      {"&gt;", ">"},
                                                                      {"&quot;", "\""},
                                                                      {"&#39;", "'"},
                                                                      {"&#45;", "-"},
                                                                      {"&#160;", " "},
                                                                      {"\xC2\xA0", " "},
                                                                      {"&amp;", "&"}});
      texts.emplace_back(absl::StripAsciiWhitespace(words));
    }
    return texts;
  }

  double width_pixels() const { return Number(Elements("svg").at(0), "width") * 4 / 3; }
  double height_pixels() const { return Number(Elements("svg").at(0), "height") * 4 / 3; }

 private:
  Picture picture_;
  std::string source_;
};

}  // namespace gpugraph::test
