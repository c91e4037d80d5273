// Hands text to Graphviz's lexer one line at a time, so that the current line is always known.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "absl/strings/string_view.h"

namespace gpugraph::dump {

class LineFeed {
 public:
  explicit LineFeed(absl::string_view text) : rest_(text) {}

  // The line that was last read from, counting from 1.
  uint32_t line() const { return line_; }
  // Whether the last line has been read.
  bool at_end() const { return rest_.empty(); }

  // Fills `buffer` like read(2).
  int Read(char* buffer, int size) {
    if (piece_.empty()) NextPiece();
    const size_t length = piece_.copy(buffer, size);
    piece_.remove_prefix(length);
    return static_cast<int>(length);
  }

 private:
  // The lexer refuses a token of 16 KiB, and some kernels have longer names. So a long word, which
  // in a dump is always in quotes, gets DOT's line continuation.
  static constexpr size_t kLongestWord = 4096;

  void NextPiece() {
    if (rest_.empty()) return;
    line_ += at_line_start_ ? 1 : 0;
    piece_ = rest_.substr(0, kLongestWord);
    const size_t line_break = piece_.find('\n');
    at_line_start_ = line_break != absl::string_view::npos;
    if (at_line_start_) piece_ = piece_.substr(0, line_break + 1);
    rest_.remove_prefix(piece_.size());
    if (!at_line_start_ && !rest_.empty() &&
        piece_.find_first_of("\"\\") == absl::string_view::npos &&
        !std::ranges::all_of(piece_, [](char c) { return c <= ' '; })) {
      continued_ = std::string(piece_) + "\\\n";
      piece_ = continued_;
    }
  }

  absl::string_view rest_;
  absl::string_view piece_;
  std::string continued_;
  uint32_t line_ = 0;
  bool at_line_start_ = true;
};

}  // namespace gpugraph::dump
