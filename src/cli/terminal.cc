#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "base/text.h"
#include "report/wrap.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

size_t message_columns = SIZE_MAX;

void WriteTo(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

void PrintWrapped(std::string_view message, size_t columns) {
  for (const std::string& line : WrapClauses(message, columns, 2)) WriteTo(stderr, Printable(line) + "\n");
}

bool IsSmartTerminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) == 1 && !(kind && std::string_view(kind) == "dumb");
}

}  // namespace

size_t TerminalColumns() {
  constexpr size_t kFewestColumns = 60;
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return Layout::kMostColumns;
  return std::clamp<size_t>(size.ws_col, kFewestColumns, Layout::kMostColumns);
}

void PrintObjectNames(std::string_view kind, const std::vector<std::string>& keys) {
  const auto namespace_of = [](std::string_view key) { return key.substr(0, key.find('/') + 1); };
  // kubectl would look for them all in one namespace, and could act on namesakes there.
  if (std::ranges::adjacent_find(keys, std::not_equal_to(), namespace_of) != keys.end())
    PrintWarnings({"these names are of several namespaces, which -o name does not show; add -n for use with kubectl"});
  for (const std::string& key : keys)
    WriteTo(stdout, fmt::format("{}/{}\n", kind, Printable(key.substr(key.find('/') + 1))));
}

Output StandardOutput(Format format, Layout layout) {
  const bool colored = IsSmartTerminal(STDOUT_FILENO) && !std::getenv("NO_COLOR");
  return {format, colored, [](std::string_view text) { WriteTo(stdout, text); }, layout};
}

// A script that looks for an error, or passes it on, expects one line.
void PrintError(std::string_view message) {
  PrintWrapped(fmt::format("error: {}", message), isatty(STDERR_FILENO) == 1 ? message_columns : SIZE_MAX);
}

void WrapMessagesAt(size_t columns) { message_columns = columns; }

void PrintWarnings(const std::vector<std::string>& warnings) {
  constexpr size_t kShown = 25;
  for (const std::string& warning : std::span(warnings).first(std::min(kShown, warnings.size())))
    PrintWrapped("warning: " + warning, message_columns);
  if (warnings.size() > kShown) WriteTo(stderr, fmt::format("warning: and {} more\n", warnings.size() - kShown));
}

bool Confirm(std::string_view question) {
  if (isatty(STDIN_FILENO) != 1) return true;
  WriteTo(stderr, fmt::format("{} [y/N] ", Printable(question)));
  std::string line;
  for (int letter = 0; (letter = std::getchar()) != EOF && letter != '\n';)
    line += static_cast<char>(std::tolower(letter));
  return Trim(line) == "y" || Trim(line) == "yes";
}

ProgressBar::ProgressBar(size_t total, Words words)
    : words_(words),
      total_(total),
      on_terminal_(IsSmartTerminal(STDERR_FILENO)),
      next_draw_(std::chrono::steady_clock::now() + 300ms) {}

ProgressBar::~ProgressBar() {
  if (shown_) WriteTo(stderr, "\r\x1b[K");
}

bool ProgressBar::IsDue() {
  if (!on_terminal_ || std::chrono::steady_clock::now() < next_draw_) return false;
  next_draw_ = std::chrono::steady_clock::now() + 100ms;
  return shown_ = true;
}

void ProgressBar::Show(double fraction, std::string_view state) {
  constexpr size_t kWidth = 20;
  if (!IsDue()) return;
  const std::string filled(static_cast<size_t>(std::clamp(fraction, 0.0, 1.0) * kWidth), '#');
  WriteTo(stderr, fmt::format("\r{} [{:{}}] {}\x1b[K", words_.doing, filled, kWidth, state));
}

void ProgressBar::Advance(size_t done) {
  constexpr size_t kWidth = 30;
  done_ += done;
  if (!IsDue()) return;
  const auto [doing, unit, per_unit] = words_;
  if (total_ == 0) return WriteTo(stderr, fmt::format("\r{} {} {}", doing, done_ / per_unit, unit));
  const std::string filled(std::min(kWidth, kWidth * done_ / total_), '#');
  WriteTo(stderr,
          fmt::format("\r{} [{:{}}] {} of {} {}", doing, filled, kWidth, done_ / per_unit, total_ / per_unit, unit));
}

}  // namespace stowage
