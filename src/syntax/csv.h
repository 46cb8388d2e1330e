#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace stowage {

struct CsvTable {
  struct Row {
    size_t line = 0;
    std::vector<std::string> cells;  // Trimmed.
  };

  char separator = ',';
  std::vector<Row> rows;  // Without the empty ones, and those that start with #.
};

// Reads a table as spreadsheets save it: with commas, semicolons or tabs, quotes, and any kind of line end.
[[nodiscard]] Result<CsvTable> ParseCsv(std::string_view text, std::string_view origin);

}  // namespace stowage
