#include "core/formats/picture/render.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/limits.h"
#include "core/base/program.h"
#include "core/base/spawn.h"
#include "core/base/text.h"
#include "core/formats/picture/render/exit_status.h"

namespace gpugraph {
namespace {

// Unlike a pipe it never fills, so the child's three streams need no polling.
class MemoryFile {
 public:
  MemoryFile() = default;
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor_); }

  int descriptor() const { return descriptor_; }
  std::filesystem::path path() const { return absl::StrCat("/proc/self/fd/", descriptor_); }

 private:
  int descriptor_ = memfd_create("gpugraph-dot", MFD_CLOEXEC);
};

// `status` is waitpid's.
absl::Status Failure(int status, absl::string_view log) {
  const std::string said = PrintableLines(Shorten(absl::StripAsciiWhitespace(log), 400));
  switch (WIFEXITED(status) ? WEXITSTATUS(status) : picture::kNotDrawn) {
    case picture::kNoPlugin:
      return absl::FailedPreconditionError(
          "PNG needs Graphviz's pango plugin, which is not in the folder `graphviz` beside libgvc, "
          "or cannot be loaded. Draw SVG, which needs no plugin, or write DOT and run `dot -Tpng` "
          "on it where Graphviz is installed.");
    case picture::kNoLibrary:
      return absl::FailedPreconditionError(absl::StrCat(
          "SVG and PNG need Graphviz's libraries. Install the package graphviz, or write DOT, "
          "which needs none. ",
          said));
    default:
      return absl::InternalError(absl::StrCat(
          "Graphviz could not draw this graph. The DOT format gives its input. ", said));
  }
}

absl::StatusOr<std::string> RunRenderer(absl::string_view dot, const char* format,
                                        const char* arrows) {
  const MemoryFile input;
  const MemoryFile output;
  const MemoryFile log;
  GG_RETURN_IF_ERROR(WriteFile(input.path(), dot));

  const std::string program = ProgramDirectory() / "gpugraph-render";
  const absl::StatusOr<pid_t> child =
      Spawn({program, format, arrows}, {.descriptors = {{STDIN_FILENO, input.descriptor()},
                                                        {STDOUT_FILENO, output.descriptor()},
                                                        {STDERR_FILENO, log.descriptor()}}});
  if (!child.ok()) {
    return absl::FailedPreconditionError(
        absl::StrCat("SVG and PNG need ", Printable(program),
                     ", which could not be started: ", child.status().message(),
                     ". Keep it beside this program, or write DOT, which does not need it."));
  }
  const int status = AwaitExit(*child);
  if (status == 0) return ReadFile(output.path(), kMaxMessageBytes);
  return Failure(status, ReadFile(log.path(), kMaxMessageBytes).value_or(""));
}

}  // namespace

absl::StatusOr<std::string> Render(absl::string_view dot, ImageFormat format) {
  if (format == ImageFormat::kDot) return std::string(dot);
  const char* name = format == ImageFormat::kSvg ? "svg" : "png";
  absl::StatusOr<std::string> image = RunRenderer(dot, name, "curved");
  // On a few layouts with nested frames, Graphviz fails to route or clip its curves.
  return absl::IsInternal(image.status()) ? RunRenderer(dot, name, "straight") : image;
}

}  // namespace gpugraph
