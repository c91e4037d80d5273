#include "core/formats/picture/render.h"

#include <spawn.h>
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
#include "core/base/text.h"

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

absl::StatusOr<std::string> RunDot(absl::string_view dot, ImageFormat format) {
  const MemoryFile input;
  const MemoryFile output;
  const MemoryFile log;
  GG_RETURN_IF_ERROR(WriteFile(input.path(), dot));

  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  posix_spawn_file_actions_adddup2(&streams, input.descriptor(), STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&streams, output.descriptor(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&streams, log.descriptor(), STDERR_FILENO);
  std::string program = "dot";
  std::string flag = format == ImageFormat::kSvg ? "-Tsvg" : "-Tpng";
  char* const arguments[] = {program.data(), flag.data(), nullptr};
  pid_t child = 0;
  const int error = posix_spawnp(&child, program.c_str(), &streams, nullptr, arguments, environ);
  posix_spawn_file_actions_destroy(&streams);
  if (error != 0) {
    return absl::FailedPreconditionError(absl::StrCat(
        "SVG and PNG need Graphviz's `dot`, which could not be started: ",
        std::generic_category().message(error),
        ". Install the package graphviz, or use --format dot and render the file elsewhere."));
  }

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  if (status == 0) return ReadFile(output.path(), kMaxMessageBytes);
  const std::string said = ReadFile(log.path(), kMaxMessageBytes).value_or("");
  return absl::InternalError(
      absl::StrCat("Graphviz's `dot ", flag, "` failed. Use --format dot to get its input. ",
                   Printable(Shorten(absl::StripAsciiWhitespace(said), 400))));
}

}  // namespace

absl::StatusOr<std::string> Render(absl::string_view dot, ImageFormat format) {
  if (format == ImageFormat::kDot) return std::string(dot);
  absl::StatusOr<std::string> image = RunDot(dot, format);
  if (!absl::IsInternal(image.status())) return image;
  // On a few layouts with nested frames, Graphviz fails to route or clip its curves.
  return RunDot(absl::StrCat(dot.substr(0, dot.rfind('}')), "compound=false splines=line\n}"),
                format);
}

}  // namespace gpugraph
