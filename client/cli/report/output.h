// What a command says: text for people or one JSON object for scripts, and its exit status.
#pragma once

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "client/cli/report/json.h"

namespace gpugraph::cli {

class Output {
 public:
  explicit Output(bool as_json) : as_json_(as_json) {}

  // A command may give both forms. It need ask only where one of them is costly to make.
  bool as_json() const { return as_json_; }
  JsonObject& json() { return json_; }
  // Prints at once, unless with --json. Users' text in it has been through Printable or Quote.
  void Print(absl::string_view text);
  // A remark that is not part of the answer. It goes to stderr, with --json too.
  void Remark(absl::string_view line) const;

  // For a command that prints a stream: with --json, prints the object so far and starts another.
  void NextObject();
  // False once a write has failed, as when the reader has gone.
  bool writable() const { return write_error_ == 0; }

  // The command worked, and its answer makes the exit status 1.
  void BadNews() { bad_news_ = true; }

  // Prints the JSON object or the failure, and returns the exit status.
  int Finish(const absl::Status& status);

 private:
  void Write(absl::string_view text);

  bool as_json_;
  bool bad_news_ = false;
  int write_error_ = 0;
  JsonObject json_;
};

// Whether no answer came, as opposed to an answer that is a failure.
bool IsUnreachable(const absl::Status& status);

}  // namespace gpugraph::cli
