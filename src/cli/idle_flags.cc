#include "cli/idle_flags.h"

#include "kube/log.h"

namespace stowage {
namespace {

struct IdleFlag {
  std::string_view name;
  std::string_view reason;
  std::optional<bool> as_it_is;  // For a flag that takes no value: the setting that says what Stowage does.
};

constexpr std::string_view kNoProfiler = "there is no profiling endpoint";
constexpr std::string_view kNoHttp2 = "only HTTP/1.1 is served";
constexpr std::string_view kPlainLog = "each line of the log goes to stderr at once";

constexpr IdleFlag kIdleFlags[] = {
    {"--profiling", kNoProfiler, false},
    {"--contention-profiling", kNoProfiler, false},
    {"--disable-http2-serving", kNoHttp2, true},
    {"--http2-max-streams-per-connection", kNoHttp2},
    {"--permit-address-sharing", "the port is always bound with SO_REUSEADDR", true},
    {"--kube-api-content-type", "requests are always JSON"},
    {"--min-compatibility-version", "the gates have their usual defaults, so name any others in --feature-gates"},
    {"--show-hidden-metrics-for-version", "no metric is hidden"},
    {"--log-flush-frequency", kPlainLog},
    {"--log-json-info-buffer-size", kPlainLog},
    {"--log-json-split-stream", kPlainLog, false},
    {"--log-text-info-buffer-size", kPlainLog},
    {"--log-text-split-stream", kPlainLog, false},
    {"--vmodule", "it names kube-scheduler's source files, so use -v"},
};

}  // namespace

IdleFlags::IdleFlags() : given_(std::size(kIdleFlags)) {}

std::vector<Flag> IdleFlags::Flags() {
  std::vector<Flag> flags;
  for (size_t i = 0; i < given_.size(); ++i) {
    const IdleFlag& flag = kIdleFlags[i];
    flags.push_back({std::string(flag.name), flag.as_it_is ? Flag::Target(&given_[i].is_on) : &given_[i].values,
                     flag.as_it_is ? "" : "VALUE", fmt::format("No effect: {}", flag.reason)});
  }
  return flags;
}

void IdleFlags::Warn() const {
  for (size_t i = 0; i < given_.size(); ++i) {
    const IdleFlag& flag = kIdleFlags[i];
    if (!given_[i].values.empty() || (given_[i].is_on && given_[i].is_on != flag.as_it_is))
      Log(Severity::kWarning, "A flag has no effect", {{"flag", flag.name}, {"reason", flag.reason}});
  }
}

}  // namespace stowage
