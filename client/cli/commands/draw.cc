// gpugraph draw
#include <unistd.h>

#include <filesystem>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "client/cli/commands/command.h"
#include "client/cli/input/load_graph.h"
#include "core/analysis/checks/checks.h"
#include "core/analysis/profile/profile.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/formats/picture/picture.h"
#include "core/formats/picture/render.h"

namespace gpugraph::cli {
namespace {

std::optional<ImageFormat> FormatNamed(absl::string_view name) {
  const std::string word = absl::AsciiStrToLower(name);
  if (word == "svg") return ImageFormat::kSvg;
  if (word == "png") return ImageFormat::kPng;
  if (word == "dot") return ImageFormat::kDot;
  return std::nullopt;
}

Store IntoFormat(std::optional<ImageFormat>& format) {
  return [&format](const std::string& given) {
    format = FormatNamed(given);
    return format ? absl::OkStatus() : Invalid(Quote(given), " is not svg, png or dot.");
  };
}

class DrawCommand : public Command {
 public:
  Usage Describe() override {
    return {"draw",
            "Draw a graph, with its findings and its critical path marked",
            {GraphArgument(graph_),
             {"-o,--output", "FILE", "Write a .svg, .png or .dot file, not standard output",
              Into(path_)},
             {"--format", "FORMAT", "svg, png or dot (default: FILE's extension, or else svg)",
              IntoFormat(format_)},
             {"--no-fold", "", "Draw every copy of a repeated block", Into(unfolded_)},
             {"--buffers", "", "Add the buffers, with their readers and writers", Into(buffers_)}},
            "  gpugraph draw model.dot -o model.svg\n"
            "  gpugraph draw examples/graphs/race.yaml --buffers -o race.png"};
  }

  absl::Status Run(Servers& servers, Output& output) override {
    if (path_ == "-") path_.clear();
    GG_ASSIGN_OR_RETURN(const ImageFormat format, ChooseFormat(output.as_json()));
    GG_RETURN_IF_ERROR(CheckNotTheInput(path_, graph_));
    GG_ASSIGN_OR_RETURN(LoadedGraph graph, LoadGraph(graph_, servers));
    GG_RETURN_IF_ERROR(FetchTimeline(graph, servers));
    const v1::CheckReport report = RunChecks(graph.snapshot);
    if (output.as_json()) output.json() = GraphJson(graph).SetFields(report);

    PictureOptions options = {.fold = !unfolded_, .buffers = buffers_};
    if (!graph.timeline.launches().empty()) {
      options.profile = ComputeProfile(graph.snapshot, graph.timeline);
    }
    const Picture picture = DrawPicture(graph.snapshot, report, options);
    output.json().Set("collapsed_nodes", picture.collapsed_nodes);
    if (picture.collapsed_nodes > 0) {
      output.Remark(absl::StrCat("The graph is too large to draw whole, so the picture collapses ",
                                 Count(picture.collapsed_nodes, "node"), "."));
    }
    GG_ASSIGN_OR_RETURN(const std::string image, Render(picture.dot, format));
    if (path_.empty()) {
      if (output.as_json()) output.json().Set("picture", image);
      output.Print(image);
      return absl::OkStatus();
    }
    output.json().Set("output", path_);
    return WriteFile(path_, image);
  }

 private:
  absl::StatusOr<ImageFormat> ChooseFormat(bool as_json) const {
    if (path_.empty()) {
      if (format_ == ImageFormat::kPng && (as_json || isatty(STDOUT_FILENO) != 0)) {
        return Invalid("A PNG is not text. Write it to a file with -o.");
      }
      return format_.value_or(ImageFormat::kSvg);
    }
    if (format_) return *format_;
    const std::string extension = std::filesystem::path(path_).extension();
    if (const auto format = FormatNamed(absl::StripPrefix(extension, "."))) return *format;
    return Invalid(Quote(path_),
                   " does not end in .svg, .png or .dot. Rename it, or add --format.");
  }

  std::string graph_;
  std::string path_;
  std::optional<ImageFormat> format_;
  bool unfolded_ = false;
  bool buffers_ = false;
};

}  // namespace

std::unique_ptr<Command> NewDraw() { return std::make_unique<DrawCommand>(); }

}  // namespace gpugraph::cli
