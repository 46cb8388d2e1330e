#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "report/output.h"

// Results go to stdout; all else goes to stderr.
namespace stowage {

Output StandardOutput(Format format);

void PrintError(std::string_view message);
// Prints the first few, and counts the rest.
void PrintWarnings(const std::vector<std::string>& warnings);

// Shows on a terminal once the work has taken a noticeable time, and clears itself.
class ProgressBar {
 public:
  // `total_bytes` is 0 where it is not known.
  explicit ProgressBar(size_t total_bytes);
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar();

  void Advance(size_t bytes);

 private:
  size_t total_bytes_;
  size_t done_bytes_ = 0;
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace stowage
