// Every way to ask for findings, so that a test can hold them all to one answer.
#pragma once

#include <string>
#include <vector>

#include "tests/client/cli/program.h"
#include "tests/support/daemon/daemon.h"

namespace gpugraph::test {

class EveryReader {
 public:
  // What `check` says of a file or of a graph on `daemon()` is the answer from now on. Returns its
  // codes.
  std::vector<std::string> TakeAnswerFrom(const std::string& graph);

  // Each fails the test if a reader has other findings, or `check` another exit status.
  // The file itself, and by way of `upload`, `view`, a saved snapshot and HTTP.
  void ExpectOfFile(const std::string& path);
  // CheckGraph, HTTP, both clients, and by way of a saved snapshot.
  void ExpectOnServer(const std::string& name);

  // Whether there is no Python with gRPC, so that one reader is not asked.
  static bool LacksPython();

  const Daemon& daemon() const { return daemon_; }
  const TempDir& folder() const { return folder_; }

 private:
  std::string Server() const { return "--server=" + daemon_.process->address(); }
  void Expect(const std::string& reader, const nlohmann::json& report) const;
  void ExpectOfCommands(const std::string& graph) const;
  void ExpectOfView(const std::string& graph) const;

  TempDir folder_;
  Daemon daemon_{{"--http=127.0.0.1:0", "--state-dir", folder_.path() / "state"}};
  std::vector<std::string> findings_;
  int status_ = 0;
};

}  // namespace gpugraph::test
