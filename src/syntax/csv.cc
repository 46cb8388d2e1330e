#include "syntax/csv.h"

#include <algorithm>

#include "base/text.h"

namespace stowage {
namespace {

// Also the no-break and zero-width spaces that come with text pasted from a web page.
std::string TrimCell(std::string cell) {
  for (const std::string_view space : {"\xc2\xa0", "\xe2\x80\xaf", "\xe2\x80\x8b", "\xef\xbb\xbf"}) {
    for (size_t at = 0; (at = cell.find(space, at)) != std::string::npos;) std::fill_n(&cell[at], space.size(), ' ');
  }
  return std::string(Trim(cell));
}

// A comma may be part of a number or a heading, so it is the last choice. The first line that has any decides.
char FindSeparator(std::string_view text) {
  bool is_quoted = false;
  bool is_comment = text.starts_with('#');
  bool has_comma = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"' && !is_comment) is_quoted = !is_quoted;
    if (is_quoted) continue;
    if (text[i] == '\n' || text[i] == '\r') {
      if (has_comma) break;
      is_comment = text.substr(i + 1).starts_with('#');
    }
    if (is_comment) continue;
    if (text[i] == ';' || (text[i] == '\t' && !has_comma)) return text[i];
    has_comma = has_comma || text[i] == ',';
  }
  return ',';
}

}  // namespace

Result<CsvTable> ParseCsv(std::string_view text, std::string_view origin) {
  if (text.starts_with("\xef\xbb\xbf")) text.remove_prefix(3);
  CsvTable table{.separator = FindSeparator(text)};
  if (text.starts_with("sep=") && text.size() > 4) {  // Excel's own hint.
    table.separator = text[4];
    text.remove_prefix(5);
  }
  size_t line = 1;
  CsvTable::Row row{line};
  std::string cell;
  bool is_quoted = false;
  const auto end_row = [&] {
    row.cells.push_back(TrimCell(std::exchange(cell, {})));
    if (!row.cells[0].starts_with('#') && !std::ranges::all_of(row.cells, &std::string::empty))
      table.rows.push_back(std::move(row));
    row = {line};
  };
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    const bool ends_line = letter == '\n' || (letter == '\r' && !text.substr(i).starts_with("\r\n"));
    line += ends_line ? 1 : 0;
    if (is_quoted && text.substr(i).starts_with(R"("")")) {
      cell += text[i++];
    } else if (letter == '"' && (is_quoted || Trim(cell).empty())) {
      is_quoted = !is_quoted;
    } else if (!is_quoted && letter == table.separator) {
      row.cells.push_back(TrimCell(std::exchange(cell, {})));
    } else if (!is_quoted && ends_line) {
      end_row();
    } else if (letter != '\r') {
      cell += letter;
    }
  }
  if (is_quoted) return Fail("{}:{}: a quote is never closed", origin, row.line);
  end_row();
  return table;
}

}  // namespace stowage
