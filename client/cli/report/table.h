// Columns for people to read.
#pragma once

#include <string>
#include <vector>

namespace gpugraph::cli {

using Row = std::vector<std::string>;

// The first row is the heading. Cells are made printable, and a column with nothing under its
// heading is left out.
std::string TableText(std::vector<Row> rows);

}  // namespace gpugraph::cli
