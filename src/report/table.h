#pragma once

#include <string>
#include <vector>

#include "report/output.h"

namespace stowage {

// Columns lined up as kubectl prints them. A column with nothing in it is left out, and one of numbers is set right.
//
// A table that is too wide gives way in steps: node names lose the domain that they share, the gaps narrow, sentences
// wrap within their column, and at last the final columns move to lines of their own. No other name is ever cut.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

  void Add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  // For a column whose cells have spaces and must not be broken, such as commands to copy.
  Table& KeepWhole(size_t column) {
    whole_.push_back(column);
    return *this;
  }
  // Prints nothing if there are no rows.
  void Print(Output& out, std::string_view indent = {}) const;
  // Prints the first `most` rows, unless the output lists all, and then counts the rest.
  void PrintSome(size_t most, std::string_view noun, Output& out, std::string_view indent = {}) const;

 private:
  std::vector<std::vector<std::string>> rows_;
  std::vector<size_t> whole_;
};

}  // namespace stowage
