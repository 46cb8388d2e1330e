#include "cli/terminal.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "base/text.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;

void WriteTo(std::FILE* stream, std::string_view text) { std::fwrite(text.data(), 1, text.size(), stream); }

bool IsSmartTerminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return isatty(descriptor) == 1 && !(kind && std::string_view(kind) == "dumb");
}

}  // namespace

Output StandardOutput(Format format) {
  const bool colored = IsSmartTerminal(STDOUT_FILENO) && !std::getenv("NO_COLOR");
  return {format, colored, [](std::string_view text) { WriteTo(stdout, text); }};
}

void PrintError(std::string_view message) { WriteTo(stderr, fmt::format("error: {}\n", Printable(message))); }

void PrintWarnings(const std::vector<std::string>& warnings) {
  constexpr size_t kShown = 25;
  for (const std::string& warning : std::span(warnings).first(std::min(kShown, warnings.size()))) {
    WriteTo(stderr, fmt::format("warning: {}\n", Printable(warning)));
  }
  if (warnings.size() > kShown) WriteTo(stderr, fmt::format("warning: and {} more\n", warnings.size() - kShown));
}

ProgressBar::ProgressBar(size_t total, Words words)
    : words_(words),
      total_(total),
      on_terminal_(IsSmartTerminal(STDERR_FILENO)),
      next_draw_(std::chrono::steady_clock::now() + 300ms) {}

ProgressBar::~ProgressBar() {
  if (shown_) WriteTo(stderr, "\r\x1b[K");
}

void ProgressBar::Advance(size_t done) {
  constexpr size_t kWidth = 30;
  done_ += done;
  if (!on_terminal_ || std::chrono::steady_clock::now() < next_draw_) return;
  next_draw_ = std::chrono::steady_clock::now() + 100ms;
  shown_ = true;
  const auto [doing, unit, per_unit] = words_;
  if (total_ == 0) return WriteTo(stderr, fmt::format("\r{} {} {}", doing, done_ / per_unit, unit));
  const std::string filled(std::min(kWidth, kWidth * done_ / total_), '#');
  WriteTo(stderr,
          fmt::format("\r{} [{:{}}] {} of {} {}", doing, filled, kWidth, done_ / per_unit, total_ / per_unit, unit));
}

}  // namespace stowage
