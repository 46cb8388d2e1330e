#pragma once

#include <string>
#include <vector>

#include "report/output.h"

namespace stowage {

// Columns lined up as kubectl prints them. A column with nothing in it is left out, and one of numbers is set right.
class Table {
 public:
  explicit Table(std::vector<std::string> headings) : rows_{std::move(headings)} {}

  void Add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  // For a last column of sentences: it goes on in further lines where the table would be over 120 columns wide.
  void WrapLastColumn() { wraps_ = true; }
  // Prints nothing if there are no rows.
  void Print(Output& out, std::string_view indent = {}) const;

 private:
  std::vector<std::vector<std::string>> rows_;
  bool wraps_ = false;
};

}  // namespace stowage
