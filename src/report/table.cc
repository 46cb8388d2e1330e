#include "report/table.h"

#include <algorithm>
#include <cstdint>

#include "base/text.h"
#include "report/wrap.h"

namespace stowage {
namespace {

using TableRows = std::vector<std::vector<std::string>>;

struct TableColumn {
  size_t index = 0;
  size_t width = 0;
  size_t narrowest = 0;  // What wrapping can bring it down to.
  bool numeric = true;
};

// Only those that hold something.
std::vector<TableColumn> MeasureColumns(const TableRows& rows, const std::vector<size_t>& whole) {
  constexpr size_t kNarrowestProse = 30;
  std::vector<TableColumn> columns;
  for (size_t i = 0; i < rows[0].size(); ++i) {
    TableColumn column{.index = i, .narrowest = std::max(kNarrowestProse, PrintedWidth(rows[0][i]))};
    for (const std::vector<std::string>& row : std::span(rows).subspan(1)) {
      if (row[i].empty()) continue;
      column.width = std::max({column.width, PrintedWidth(row[i]), PrintedWidth(rows[0][i])});
      column.numeric = column.numeric && row[i].find_first_not_of("0123456789.%+-<") == std::string::npos;
      for (const std::string_view word : Split(row[i], " "))
        column.narrowest = std::max(column.narrowest, PrintedWidth(word));
    }
    column.narrowest = Contains(whole, i) ? column.width : std::min(column.narrowest, column.width);
    if (column.width > 0) columns.push_back(column);
  }
  return columns;
}

size_t SumOfWidths(std::span<const TableColumn> columns, size_t TableColumn::* width, size_t gap) {
  size_t total = 0;
  for (const TableColumn& column : columns) total += column.*width + gap;
  return total - std::min(total, gap);
}

// Of a cell that begins with a host name, as ".eu-west-1.compute.internal".
std::string_view DomainOfCell(std::string_view cell) {
  const std::string_view name = cell.substr(0, cell.find(' '));
  const bool is_host = std::ranges::count(name, '.') > 1 && !Contains(name, '/');
  return is_host ? name.substr(name.find('.')) : "";
}

void DropSharedDomain(TableRows& rows, size_t column) {
  std::string shared;
  for (const std::vector<std::string>& row : std::span(rows).subspan(1)) {
    if (row[column].empty()) continue;
    const std::string_view domain = DomainOfCell(row[column]);
    if (domain.empty() || (!shared.empty() && domain != shared)) return;
    shared = domain;
  }
  for (std::vector<std::string>& row : std::span(rows).subspan(1)) {
    if (!row[column].empty()) row[column].replace(row[column].find('.'), shared.size(), "…");
  }
}

// Narrows the columns to fit, the widest first, and returns how many of them stay side by side.
size_t FitColumns(std::span<TableColumn> columns, size_t gap, size_t room) {
  while (columns.size() > 1 && SumOfWidths(columns, &TableColumn::narrowest, gap) > room)
    columns = columns.first(columns.size() - 1);
  for (size_t total = SumOfWidths(columns, &TableColumn::width, gap); total > room; --total) {
    TableColumn& widest = *std::ranges::max_element(
        columns, {}, [](const TableColumn& each) { return each.width > each.narrowest ? each.width : 0; });
    if (widest.width == widest.narrowest) break;
    --widest.width;
  }
  return columns.size();
}

std::vector<std::string> LinesOfRow(const std::vector<std::string>& row, std::span<const TableColumn> columns,
                                    size_t gap) {
  std::vector<std::string> lines;
  size_t start = 0;
  for (const TableColumn& column : columns) {
    const std::vector<std::string> parts = WrapWords(row[column.index], column.width);
    lines.resize(std::max(lines.size(), parts.size()));
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i].empty()) continue;
      const size_t at = column.numeric ? start + column.width - PrintedWidth(parts[i]) : start;
      lines[i].append(at - std::min(at, PrintedWidth(lines[i])), ' ').append(parts[i]);
    }
    start += column.width + gap;
  }
  return lines;
}

}  // namespace

void Table::Print(Output& out, std::string_view indent) const {
  if (rows_.size() == 1) return;
  TableRows rows = rows_;
  for (std::vector<std::string>& row : rows) row.resize(rows[0].size());
  const size_t room = out.columns() > 0 ? out.columns() - indent.size() : SIZE_MAX;
  size_t gap = 3;
  std::vector<TableColumn> columns = MeasureColumns(rows, whole_);
  if (SumOfWidths(columns, &TableColumn::width, gap) > room) {
    for (const TableColumn& column : columns) DropSharedDomain(rows, column.index);
    columns = MeasureColumns(rows, whole_);
  }
  if (SumOfWidths(columns, &TableColumn::width, gap) > room) gap = 2;
  const size_t beside = FitColumns(columns, gap, room);

  for (const std::vector<std::string>& row : rows) {
    const bool is_heading = &row == rows.data();
    for (const std::string& line : LinesOfRow(row, std::span(columns).first(beside), gap))
      out.Line(std::string(indent) + line, is_heading ? Tone::kFaint : Tone::kPlain);
    for (const TableColumn& column : std::span(columns).subspan(beside)) {
      if (is_heading || row[column.index].empty()) continue;
      const std::string_view heading = Trim(rows[0][column.index]);
      out.Line(fmt::format("{}    {}{}{}", indent, heading, heading.empty() ? "" : ": ", row[column.index]),
               Tone::kFaint);
    }
  }
}

void Table::PrintSome(size_t most, std::string_view noun, Output& out, std::string_view indent) const {
  const size_t rows = rows_.size() - 1;
  if (out.lists_all() || rows <= most + 1) return Print(out, indent);
  Table first = *this;
  first.rows_.resize(most + 1);
  first.Print(out, indent);
  out.Line(fmt::format("{}… and {}, which --all lists", indent, Counted(rows - most, fmt::format("more {}", noun))),
           Tone::kFaint);
}

}  // namespace stowage
