#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace stowage {

// Kubernetes stores times in whole seconds.
using Time = std::chrono::sys_seconds;
using Duration = std::chrono::nanoseconds;

// Reads RFC 3339, and YAML's looser spellings of it. A time with no zone is in UTC.
std::optional<Time> ParseTime(std::string_view text);
std::string FormatTime(Time time);
inline Time WallTime() { return std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()); }

// Reads a Go duration such as "90s" or "1h30m".
std::optional<Duration> ParseDuration(std::string_view text);

}  // namespace stowage
