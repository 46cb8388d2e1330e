#include "rebalance/policy/policy.h"

#include <algorithm>
#include <variant>

#include "base/text.h"
#include "rebalance/policy/koordinator_config.h"
#include "rebalance/policy/policy_fields.h"
#include "rebalance/policy/policy_file.h"
#include "rebalance/policy/policy_parts.h"
#include "rebalance/policy/strategy_kinds.h"
#include "syntax/json_writer.h"

namespace stowage {
namespace {

constexpr std::string_view kEvictorName = "DefaultEvictor";

// Null for DefaultEvictor, and after a fault.
const StrategyKind* DecodePluginKind(Field name) {
  std::vector<std::string_view> names;
  for (const StrategyKind& kind : StrategyKinds()) names.push_back(kind.name);
  names.push_back(kEvictorName);
  const std::optional<size_t> index = name.Required().OneOf(names);
  return index && *index < StrategyKinds().size() ? &StrategyKinds()[*index] : nullptr;
}

ArgsByPlugin DecodePluginConfig(Field list) {
  ArgsByPlugin args;
  for (const Field entry : list.Items()) {
    DecodePluginKind(entry["name"]);
    const std::string_view name = entry["name"].Text();
    if (!args.emplace(name, entry["args"]).second) entry.Reject("repeats the config of {}; keep one", name);
    for (const Field member : entry.Peek()) {
      if (member.key() == "name" || member.key() == "args" || EditDistance(member.key(), "args") <= 2) continue;
      member.Reject("is outside args, where it has no effect; move it under args");
    }
    entry["args"].Accept({"apiVersion", "kind"});
  }
  return args;
}

void CheckIdlePoints(Field plugins) {
  for (const char* point : {"filter", "preevictionfilter", "preEvictionFilter"}) {
    DecodeNames(plugins[point]["enabled"], {kEvictorName});
    plugins[point]["disabled"].Strings();
  }
  for (const char* point : {"presort", "sort"}) plugins[point]["enabled"].Strings();
  for (const char* point : {"presort", "sort", "deschedule", "balance"}) plugins[point]["disabled"].Strings();
}

EvictionOrder DecodeOrder(Field field) {
  EvictionOrder order = EvictionOrder::Standard();
  const auto chain = ParseChain(field["by"].Strings());
  if (!chain) field["by"].Reject("{}", chain.error().message);
  if (chain && !chain->empty()) order.chain = *chain;
  if (field["weights"]) order.weights = DecodeWeights(field["weights"]);
  return order;
}

PolicyProfile DecodePolicyProfile(Field field, Policy& policy) {
  PolicyProfile profile = DecodeProfileSettings(field);
  const ArgsByPlugin args = DecodePluginConfig(field["pluginConfig"]);
  if (const Field* evictor = FindOrNull(args, kEvictorName)) profile.evictor = DecodeEvictorRules(*evictor);
  for (const bool balances : {false, true}) {
    for (const Field name : field["plugins"][balances ? "balance" : "deschedule"]["enabled"].Items())
      EnableStrategy(name, balances, args, policy.metrics, profile.strategies);
  }
  CheckIdlePoints(field["plugins"]);
  for (const StrategyKind& kind : StrategyKinds()) {
    const Field* own = FindOrNull(args, kind.name);
    if (!own || std::ranges::find(profile.strategies, kind.name, &StrategyEntry::name) != profile.strategies.end())
      continue;
    MetricsSources unused = policy.metrics;
    kind.decode(*own, unused);
    policy.warnings.push_back(
        fmt::format("profile {}: {} is configured but does not run; list it under plugins.{}.enabled", profile.name,
                    kind.name, kind.balances ? "balance" : "deschedule"));
  }
  return profile;
}

PrometheusProvider DecodePrometheus(Field field) {
  PrometheusProvider provider{.url = field["url"].Required().String()};
  if (!provider.url.starts_with("https://") && !provider.url.starts_with("http://")) {
    field["url"].Reject("must start with https:// or http://");
  }
  if (const Field token = field["authToken"]) {
    provider.secret_namespace = token["secretReference"]["namespace"].Required().String();
    provider.secret_name = token["secretReference"]["name"].Required().String();
  }
  return provider;
}

MetricsSources DecodeMetricsSources(Field root) {
  MetricsSources sources;
  for (const Field provider : root["metricsProviders"].Items()) {
    const bool is_prometheus = provider["source"].Required().OneOf({"KubernetesMetrics", "Prometheus"}) == 1U;
    if (is_prometheus ? sources.prometheus.has_value() : sources.kubernetes)
      provider.Reject("repeats a source; keep one");
    if (is_prometheus) sources.prometheus = DecodePrometheus(provider["prometheus"].Required());
    sources.kubernetes = sources.kubernetes || !is_prometheus;
  }
  if (root["metricsCollector"]["enabled"].Bool() && std::exchange(sources.kubernetes, true)) {
    root["metricsCollector"].Reject("is the old spelling of the KubernetesMetrics provider; keep only the provider");
  }
  return sources;
}

Policy DecodeDeschedulerPolicy(Field root) {
  Policy policy{.nodes = DecodeSelectorText(root["nodeSelector"]),
                .caps = DecodeEvictionCaps(root),
                .grace_period_seconds = root["gracePeriodSeconds"].Int(0),
                .reports_failed_evictions = root["evictionFailureEventNotification"].Bool(),
                .metrics = DecodeMetricsSources(root)};
  for (const Field profile : root["profiles"].Items()) policy.profiles.push_back(DecodePolicyProfile(profile, policy));
  return policy;
}

// A misspelt key also makes the right one missing. The misspelling is then the fault to report.
Result<> FirstFault(Field root) {
  const std::vector<Field> unread = root.UnreadMembers();
  Result<> status = root.Status();
  if (status && !unread.empty()) unread[0].RejectAsUnknown();
  if (status || unread.empty()) return root.Status();
  const std::vector<std::string_view> valid = unread[0].ValidSiblingKeys();
  const std::string_view nearest = NearestName(unread[0].key(), valid);
  if (nearest.empty()) return status;
  return Fail(R"({}: unknown key; did you mean "{}"?)", unread[0].Where(), nearest);
}

}  // namespace

EvictionCaps DecodeEvictionCaps(Field root) {
  return {.total = root["maxNoOfPodsToEvictTotal"].Int(0),
          .per_node = root["maxNoOfPodsToEvictPerNode"].Int(0),
          .per_namespace = root["maxNoOfPodsToEvictPerNamespace"].Int(0)};
}

PolicyProfile DecodeProfileSettings(Field profile) {
  return {.name = profile["name"].String(),
          .order = profile["evictionOrder"] ? std::optional(DecodeOrder(profile["evictionOrder"])) : std::nullopt,
          .waits_for_autoscaler = profile["waitForAutoscaler"].Bool()};
}

void EnableStrategy(Field name, bool balances, const ArgsByPlugin& args, MetricsSources& metrics,
                    std::vector<StrategyEntry>& strategies) {
  const StrategyKind* kind = DecodePluginKind(name);
  if (!kind || kind->balances != balances) {
    name.Reject("{} does not run here; list it under {}", name.Text(),
                !kind            ? "filter"
                : kind->balances ? "balance"
                                 : "deschedule");
    return;
  }
  if (std::ranges::find(strategies, kind->name, &StrategyEntry::name) != strategies.end()) {
    name.Reject("{} is enabled twice; keep one", kind->name);
  }
  if (const Field* own = FindOrNull(args, kind->name)) {
    for (StrategyArgs& decoded : kind->decode(*own, metrics))
      strategies.push_back({kind->name, balances, std::move(decoded)});
  } else {
    name.Reject("{0} has no entry in pluginConfig; add \"- name: {0}\" there", kind->name);
  }
}

bool Policy::ReadsPodConditions() const {
  return std::ranges::any_of(profiles, [](const PolicyProfile& profile) {
    return std::ranges::any_of(profile.strategies, [](const StrategyEntry& entry) {
      const auto* args = std::get_if<RemovalArgs>(&entry.args);
      return args && !args->conditions.empty();
    });
  });
}

Result<Policy> ReadPolicy(std::unique_ptr<ByteSource> bytes, std::string_view origin) {
  using enum PolicyDocument::Form;
  STOWAGE_ASSIGN(const PolicyDocument found, FindPolicyDocument(std::move(bytes), origin));
  const Field root(found.document);
  if (root["apiVersion"].Text() == "descheduler/v1alpha1" || root["strategies"]) {
    return Fail(
        "{}: is in the v1alpha1 format, which the descheduler has dropped too; write it as descheduler/v1alpha2, with "
        "profiles in place of strategies",
        origin);
  }
  root.RecordLookups();
  if (found.form != kChartValues) root["apiVersion"].Required();
  root["apiVersion"].OneOf({"descheduler/v1alpha2"});
  root.Accept({"kind", "metadata"});
  Policy policy = found.form == kKoordinator ? DecodeKoordinatorConfig(root) : DecodeDeschedulerPolicy(root);
  if (found.form == kChartValues && !root["profiles"])
    root["profiles"].Reject("is missing, so the chart's own apply; give the output of `helm get values --all`");
  STOWAGE_TRY(FirstFault(root));
  policy.source = JsonWriter().Value(root).Take();
  if (found.form == kChartValues)
    policy.source =
        fmt::format(R"({{"cmdOptions":{{"dry-run":{}}},"deschedulerPolicy":{}}})", found.dry_run, policy.source);
  if (found.dry_run) {
    policy.dry_run = true;
    policy.warnings.emplace_back("cmdOptions sets dry-run, so nothing will be evicted");
  }
  if (std::ranges::all_of(policy.profiles, [](const PolicyProfile& each) { return each.strategies.empty(); })) {
    policy.warnings.push_back(fmt::format("{} enables no strategy, so nothing will move", origin));
  }
  return policy;
}

Result<Policy> ReadPolicy(const std::string& path) {
  STOWAGE_ASSIGN(std::unique_ptr<ByteSource> bytes, OpenFile(path));
  return ReadPolicy(std::move(bytes), path);
}

}  // namespace stowage
