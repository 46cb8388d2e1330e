#include "base/time.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/text.h"

namespace stowage {
namespace {

constexpr std::string_view kDigits = "0123456789";

// Takes a time apart from the left. After a mismatch, ok() stays false.
class TimeScanner {
 public:
  explicit TimeScanner(std::string_view text) : rest_(text) {}

  int Number(size_t fewest_digits, size_t most_digits, int largest) {
    const size_t length = std::min({rest_.find_first_not_of(kDigits), rest_.size(), most_digits});
    const int64_t value = ParseInteger(rest_.substr(0, length)).value_or(0);
    ok_ = ok_ && length >= fewest_digits && value <= largest;
    rest_.remove_prefix(length);
    return static_cast<int>(value);
  }
  bool Accept(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }
  void Expect(std::string_view any_of) { ok_ = Accept(any_of) && ok_; }
  void SkipAll(std::string_view any_of) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(any_of), rest_.size()));
  }

  bool AtEnd() const { return rest_.empty(); }
  bool ok() const { return ok_; }

 private:
  std::string_view rest_;
  bool ok_ = true;
};

int ScanZoneOffsetSeconds(TimeScanner& scanner) {
  scanner.SkipAll(" ");
  if (scanner.AtEnd() || scanner.Accept("Zz")) return 0;
  const bool west = scanner.Accept("-");
  if (!west) scanner.Expect("+");
  int seconds = 3600 * scanner.Number(1, 2, 23);
  scanner.Accept(":");
  seconds += 60 * scanner.Number(0, 2, 59);
  return west ? -seconds : seconds;
}

std::optional<double> NanosecondsIn(std::string_view unit) {
  if (unit == "ns") return 1;
  if (unit == "us" || unit == "µs" || unit == "μs") return 1e3;
  if (unit == "ms") return 1e6;
  if (unit == "s") return 1e9;
  if (unit == "m") return 60e9;
  if (unit == "h") return 3600e9;
  return std::nullopt;
}

}  // namespace

std::optional<Time> ParseTime(std::string_view text) {
  TimeScanner scanner(Trim(text));
  const std::chrono::year year(scanner.Number(4, 4, 9999));
  scanner.Expect("-");
  const std::chrono::month month(scanner.Number(1, 2, 12));
  scanner.Expect("-");
  const std::chrono::year_month_day date(year, month, std::chrono::day(scanner.Number(1, 2, 31)));
  int seconds = 0;
  if (scanner.Accept("Tt ")) {
    seconds = 3600 * scanner.Number(1, 2, 23);
    scanner.Expect(":");
    seconds += 60 * scanner.Number(2, 2, 59);
    if (scanner.Accept(":")) seconds += scanner.Number(2, 2, 60);
    if (scanner.Accept(".,")) scanner.SkipAll(kDigits);
    seconds -= ScanZoneOffsetSeconds(scanner);
  }
  if (!scanner.ok() || !scanner.AtEnd() || !date.ok()) return std::nullopt;
  return std::chrono::sys_days(date) + std::chrono::seconds(seconds);
}

std::string FormatTime(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day date(day);
  const int64_t seconds = (time - day).count();
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", int{date.year()}, unsigned{date.month()},
                     unsigned{date.day()}, seconds / 3600, seconds / 60 % 60, seconds % 60);
}

std::optional<Duration> ParseDuration(std::string_view text) {
  constexpr std::string_view kNumber = "0123456789.";
  constexpr double kLongest = 9e18;
  text = Trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text == "0") return Duration::zero();
  double total = 0;
  do {
    const size_t unit_start = std::min(text.find_first_not_of(kNumber), text.size());
    const size_t unit_end = std::min(text.find_first_of(kNumber, unit_start), text.size());
    const std::optional<double> unit = NanosecondsIn(text.substr(unit_start, unit_end - unit_start));
    double count = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + unit_start, count);
    if (!unit || error != std::errc() || end != text.data() + unit_start) return std::nullopt;
    total += count * *unit;
    text.remove_prefix(unit_end);
  } while (!text.empty());
  if (total > kLongest) return std::nullopt;
  return Duration(std::llround(negative ? -total : total));
}

}  // namespace stowage
