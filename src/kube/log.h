#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace stowage {

// kDetail needs -v 2, and kTrace -v 6, as in Kubernetes' own components.
enum class Severity { kError, kWarning, kInfo, kDetail, kTrace };
enum class LogFormat { kText, kJson };

using LogFields = std::initializer_list<std::pair<std::string_view, std::string_view>>;

void ConfigureLog(int64_t verbosity, LogFormat format);

// Writes one line to stderr, from any thread. `message` is a constant; what varies goes in `fields`.
// Below -v 2, a warning or an error is written at most 20 times in ten seconds.
void Log(Severity severity, std::string_view message, LogFields fields = {});

}  // namespace stowage
