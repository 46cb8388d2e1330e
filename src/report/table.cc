#include "report/table.h"

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace stowage {
namespace {

size_t PrintedWidth(std::string_view text) {
  return std::ranges::count_if(Printable(text), [](unsigned char byte) { return (byte & 0xc0U) != 0x80U; });
}

// Prints each line that fills up, and leaves the last in `line`.
void AppendWrapped(std::string_view text, std::string& line, Output& out) {
  constexpr size_t kWidest = 120;
  const size_t start = PrintedWidth(line);
  for (const std::string_view word : Split(text, " ")) {
    if (const size_t width = PrintedWidth(line); width > start && width + PrintedWidth(word) > kWidest) {
      line.pop_back();
      out.Line(std::exchange(line, std::string(start, ' ')));
    }
    line.append(word).push_back(' ');
  }
}

}  // namespace

void Table::Print(Output& out, std::string_view indent) const {
  constexpr size_t kGap = 3;
  struct Column {
    size_t width = 0;
    bool numeric = true;
  };
  if (rows_.size() == 1) return;
  std::vector<Column> columns(rows_[0].size());
  for (const std::vector<std::string>& row : std::span(rows_).subspan(1)) {
    for (size_t i = 0; i < row.size(); ++i) {
      if (row[i].empty()) continue;
      columns[i].width = std::max({columns[i].width, PrintedWidth(row[i]), PrintedWidth(rows_[0][i])});
      columns[i].numeric = columns[i].numeric && row[i].find_first_not_of("0123456789.%+-") == std::string::npos;
    }
  }
  for (const std::vector<std::string>& row : rows_) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      if (columns[i].width == 0) continue;
      if (wraps_ && i + 1 == row.size() && !columns[i].numeric) {
        AppendWrapped(row[i], line, out);
        break;
      }
      const std::string padding(columns[i].width - PrintedWidth(row[i]), ' ');
      line += columns[i].numeric ? padding + row[i] : row[i] + padding;
      line.append(kGap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out.Line(line, &row == rows_.data() ? Tone::kFaint : Tone::kPlain);
  }
}

}  // namespace stowage
