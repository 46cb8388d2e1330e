#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "report/output.h"

// Results go to stdout; all else goes to stderr.
namespace stowage {

// As --output spells it.
inline Format FormatNamed(std::string_view name) {
  return name == "json" ? Format::kJson : name == "yaml" ? Format::kYaml : Format::kTable;
}

// Those of the terminal, up to Layout::kMostColumns, which a pipe gets.
size_t TerminalColumns();
Output StandardOutput(Format format, Layout layout = {});
// For `-o name`, as kubectl prints it: "pod/web-1". `keys` may have namespaces.
void PrintObjectNames(std::string_view kind, const std::vector<std::string>& keys);

void PrintError(std::string_view message);
// From now on warnings wrap as a table does, and so do errors on a terminal. Until then each is one line, which suits a
// log or a program.
void WrapMessagesAt(size_t columns);
// Prints the first few, and counts the rest.
void PrintWarnings(const std::vector<std::string>& warnings);

// Asks a yes-or-no question. Where no person is at standard input, the answer is yes.
bool Confirm(std::string_view question);

// Shows on a terminal once the work has taken a noticeable time, and clears itself.
class ProgressBar {
 public:
  struct Words {
    std::string_view doing;
    std::string_view unit;
    size_t per_unit = 1;
  };

  // `total` is 0 where it is not known.
  ProgressBar(size_t total, Words words);
  // For reading input.
  explicit ProgressBar(size_t total_bytes) : ProgressBar(total_bytes, {"Loading", "MB", 1'000'000}) {}
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar();

  void Advance(size_t done);
  // For work that has no units. `fraction` is from 0 to 1.
  void Show(double fraction, std::string_view state);

 private:
  bool IsDue();

  Words words_;
  size_t total_;
  size_t done_ = 0;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace stowage
