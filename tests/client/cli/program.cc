#include "tests/client/cli/program.h"

#include <fcntl.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "absl/strings/match.h"
#include "core/base/file.h"

namespace gpugraph::test {

nlohmann::json Outcome::Json() const {
  nlohmann::json object = nlohmann::json::parse(out, nullptr, /*allow_exceptions=*/false);
  EXPECT_TRUE(object.is_object()) << out << err;
  return object.is_object() ? object : nlohmann::json::object();
}

RunningCli::RunningCli(std::vector<std::string> arguments) {
  std::string program = ProgramPath("gpugraph");
  std::vector<char*> argv = {program.data()};
  for (std::string& argument : arguments) argv.push_back(argument.data());
  argv.push_back(nullptr);
  std::string tmpdir_variable = "TMPDIR=" + tmpdir().string();
  std::vector<char*> environment = {tmpdir_variable.data()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!absl::StartsWith(*variable, "TMPDIR=")) environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (const auto& [stream, name] : {std::pair(STDOUT_FILENO, "out"), {STDERR_FILENO, "err"}}) {
    posix_spawn_file_actions_addopen(&files, stream, (output_.path() / name).c_str(),
                                     O_WRONLY | O_CREAT, 0600);
  }
  // A test that runs as a background job would pass its ignored SIGINT on.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  EXPECT_EQ(posix_spawn(&pid_, argv[0], &files, &attributes, argv.data(), environment.data()), 0);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
}

std::string RunningCli::OutSoFar() const { return TextOf(output_.path() / "out"); }

Outcome RunningCli::Wait() {
  int status = 0;
  if (pid_ == 0 || waitpid(pid_, &status, 0) != pid_) return {.status = -1};
  EXPECT_TRUE(std::filesystem::is_empty(tmpdir()));
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), OutSoFar(),
          TextOf(output_.path() / "err")};
}

std::string TextOf(const std::filesystem::path& path) {
  const absl::StatusOr<std::string> text = ReadFile(path, size_t{1} << 30);
  EXPECT_TRUE(text.ok()) << text.status();
  return text.value_or("");
}

}  // namespace gpugraph::test
