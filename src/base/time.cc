#include "base/time.h"

#include <absl/time/time.h>

#include "base/text.h"

namespace stowage {
namespace {

// Abseil also reads "infinite-past" and years of any length.
bool StartsWithYear(std::string_view text) { return text.find_first_not_of("0123456789") == 4; }

}  // namespace

std::optional<Time> ParseTime(std::string_view text) {
  // %ET is a T in either case, and %Ez is Z or an offset.
  static const std::string kFormats[] = {"%Y-%m-%d%ET%H:%M:%E*S %Ez", "%Y-%m-%d%ET%H:%M:%E*S",   "%Y-%m-%d%ET%H:%M %Ez",
                                         "%Y-%m-%d%ET%H:%M",          "%Y-%m-%d %H:%M:%E*S %Ez", "%Y-%m-%d %H:%M:%E*S",
                                         "%Y-%m-%d %H:%M %Ez",        "%Y-%m-%d %H:%M",          "%Y-%m-%d"};
  text = Trim(text);
  if (!StartsWithYear(text)) return std::nullopt;
  for (const std::string& format : kFormats) {
    absl::Time time;
    if (absl::ParseTime(format, {text.data(), text.size()}, &time, nullptr))
      return Time(std::chrono::seconds(absl::ToUnixSeconds(time)));
  }
  return std::nullopt;
}

std::string FormatTime(Time time) {
  return absl::FormatTime("%E4Y-%m-%dT%H:%M:%SZ", absl::FromUnixSeconds(time.time_since_epoch().count()),
                          absl::UTCTimeZone());
}

std::optional<Duration> ParseDuration(std::string_view text) {
  text = Trim(text);
  absl::Duration duration;
  const bool is_read = absl::ParseDuration({text.data(), text.size()}, &duration);
  if (!is_read || absl::AbsDuration(duration) > absl::FromChrono(Duration::max())) return std::nullopt;
  return absl::ToChronoNanoseconds(duration);
}

}  // namespace stowage
