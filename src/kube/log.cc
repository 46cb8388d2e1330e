#include "kube/log.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <mutex>

#include "base/clock.h"
#include "base/flat_map.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

std::atomic<Severity> least_severity = Severity::kInfo;
std::atomic<LogFormat> log_format = LogFormat::kText;

// In an outage, every pod would have the same complaint.
bool IsRepeatedTooOften(std::string_view message) {
  constexpr int kMostRepeats = 20;
  static std::mutex mutex;
  static FlatMap<uint64_t, int> repeats;
  static Instant reset_at;
  const std::scoped_lock lock(mutex);
  if (Clock::now() >= reset_at) {
    repeats.clear();
    reset_at = Clock::now() + std::chrono::seconds(10);
  }
  return ++repeats[HashText(message)] > kMostRepeats;
}

std::string QuotedIfNeeded(std::string_view value) {
  const auto is_plain = [](unsigned char c) { return c > ' ' && c < 0x7f && c != '"' && c != '=' && c != '\\'; };
  if (!value.empty() && std::ranges::all_of(value, is_plain)) return std::string(value);
  return JsonWriter().Value(value).Take();
}

std::string TextLine(LogFields head, LogFields fields) {
  std::string line;
  for (const LogFields& part : {head, fields}) {
    for (const auto& [key, value] : part) line += fmt::format("{}={} ", key, QuotedIfNeeded(value));
  }
  line.pop_back();
  return line;
}

std::string JsonLine(LogFields head, LogFields fields) {
  JsonWriter json;
  json.BeginObject();
  for (const LogFields& part : {head, fields}) {
    for (const auto& [key, value] : part) json.Member(key, value);
  }
  return json.EndObject().Take();
}

}  // namespace

void ConfigureLog(int64_t verbosity, LogFormat format) {
  least_severity = verbosity >= 6 ? Severity::kTrace : verbosity >= 2 ? Severity::kDetail : Severity::kInfo;
  log_format = format;
}

void Log(Severity severity, std::string_view message, LogFields fields) {
  constexpr std::array<std::string_view, 5> kLevels = {"error", "warning", "info", "detail", "trace"};
  if (severity > least_severity) return;
  if (severity <= Severity::kWarning && least_severity == Severity::kInfo && IsRepeatedTooOften(message)) return;
  const std::string time = FormatMicroTime(WallClock::now());
  const LogFields head = {{"time", time}, {"level", kLevels.at(static_cast<size_t>(severity))}, {"msg", message}};
  const std::string line = (log_format == LogFormat::kJson ? JsonLine(head, fields) : TextLine(head, fields)) + '\n';
  std::fputs(line.c_str(), stderr);
}

}  // namespace stowage
