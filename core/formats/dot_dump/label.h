// A node's label as named values, whichever of its layouts CUDA chose.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/types/span.h"

namespace gpugraph::dump {

// Readers take the values that they understand, and what is left is kept as unknown. One object
// serves many labels in turn, so that reading one allocates nothing.
class Label {
 public:
  // `text` must outlive the values taken from it.
  void Parse(absl::string_view text, bool is_record);

  // Each takes the first value left under `key`: the source's "pitch" comes before the
  // destination's. Text that stands alone, such as the node's kind, has the empty key.
  std::optional<absl::string_view> Take(absl::string_view key);
  // Decimal, or hexadecimal after "0x". Any other value stays.
  std::optional<uint64_t> TakeNumber(absl::string_view key);
  // Takes the first value under `key` only if `accept` returns true for it.
  template <typename Accept>
  bool TakeIf(absl::string_view key, Accept accept) {
    for (Field& field : fields_) {
      if (!field.taken && field.key == key) return field.taken = accept(field.value);
    }
    return false;
  }
  // Takes a whole row by its first cell.
  void DropRow(absl::string_view title);
  // Takes the values that name a graph, with their keys.
  std::vector<std::pair<absl::string_view, absl::string_view>> TakeGraphNames();

  // A line for each value that is left, without addresses.
  std::vector<std::string> Leftovers() const;

 private:
  struct Cell {
    absl::string_view text;
    bool opens_group = false;
  };
  struct Field {
    absl::string_view title;
    absl::string_view key;
    absl::string_view value;
    bool taken = false;
  };

  void ParseLines(absl::string_view text);
  void ParseRecord(absl::string_view text);
  void AddRow(absl::Span<const Cell> row);
  bool AddTable(absl::Span<const Cell> row);

  std::vector<Cell> cells_;
  std::vector<Field> fields_;
};

// A value without the backslashes that protect a record's punctuation. Bytes that are not printable
// ASCII are spelt out, since a snapshot's strings must be valid UTF-8.
std::string Unescape(absl::string_view value);

}  // namespace gpugraph::dump
