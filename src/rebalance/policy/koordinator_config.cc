#include "rebalance/policy/koordinator_config.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "rebalance/policy/policy_parts.h"

namespace stowage {
namespace {

constexpr std::string_view kMigrationController = "MigrationController";

// How Koordinator paces and carries out migrations. Waves and the Eviction API take their place.
constexpr std::array<std::string_view, 18> kMigrationSettings = {"arbitrationArgs",
                                                                 "defaultDeleteOptions",
                                                                 "defaultJobMode",
                                                                 "defaultJobTTL",
                                                                 "evictAllBarePods",
                                                                 "evictBurst",
                                                                 "evictQPS",
                                                                 "evictionPolicy",
                                                                 "maxConcurrentReconciles",
                                                                 "maxMigratingGlobally",
                                                                 "maxMigratingPerNamespace",
                                                                 "maxMigratingPerNode",
                                                                 "maxMigratingPerWorkload",
                                                                 "maxUnavailablePerWorkload",
                                                                 "objectLimiters",
                                                                 "schedulerNames",
                                                                 "skipCheckExpectedReplicas",
                                                                 "skipEvictionGates"};

EvictorRules DecodeKoordinatorEvictor(Field args, Policy& policy) {
  EvictorRules rules = DecodeEvictorRules(args);
  rules.scope = DecodeNamespaces(args["namespaces"]);
  if (args["dryRun"].Bool()) policy.dry_run = true;
  std::vector<std::string_view> unused;
  for (const std::string_view key : kMigrationSettings) {
    if (args[key]) unused.push_back(key);
    args[key].Accept();
  }
  if (!unused.empty()) {
    policy.warnings.push_back(fmt::format("{}: these have no effect, since pods are evicted in waves: {}",
                                          kMigrationController, Join(unused, ", ")));
  }
  return rules;
}

PolicyProfile DecodeKoordinatorProfile(Field field, Policy& policy) {
  PolicyProfile profile = DecodeProfileSettings(field);
  const Field plugins = field["plugins"];
  std::string_view evictor = kMigrationController;
  for (const char* point : {"filter", "evict"}) {
    for (const Field entry : plugins[point]["enabled"].Items()) {
      entry["name"].Required().OneOf({kMigrationController, "DefaultEvictor"});
      evictor = entry["name"].Text();
    }
  }
  for (const char* point : {"filter", "evict", "deschedule", "balance"}) plugins[point]["disabled"].Accept();

  ArgsByPlugin args;
  for (const Field entry : field["pluginConfig"].Items()) {
    const std::string_view name = entry["name"].Required().Text();
    if (!args.emplace(name, entry["args"]).second) entry.Reject("repeats the config of {}; keep one", name);
    entry["args"].Accept({"apiVersion", "kind"});
    if (name == evictor) profile.evictor = DecodeKoordinatorEvictor(entry["args"], policy);
  }
  for (const bool balances : {false, true}) {
    for (const Field entry : plugins[balances ? "balance" : "deschedule"]["enabled"].Items())
      EnableStrategy(entry["name"], balances, args, policy.metrics, profile.strategies);
  }
  // Koordinator's chart configures plugins that it does not enable.
  for (const auto& [name, own] : args) {
    if (name == evictor || std::ranges::count(profile.strategies, name, &StrategyEntry::name) > 0) continue;
    own.Accept();
    policy.warnings.push_back(fmt::format("profile {}: {} is configured but does not run", profile.name, name));
  }
  return profile;
}

}  // namespace

Policy DecodeKoordinatorConfig(Field root) {
  root.Accept({"clientConnection", "enableContentionProfiling", "enableProfiling", "healthzBindAddress",
               "leaderElection", "metricsBindAddress"});
  Policy policy{.nodes = DecodeOptionalSelector(root["nodeSelector"]),
                .caps = DecodeEvictionCaps(root),
                .dry_run = root["dryRun"].Bool()};
  for (const Field profile : root["profiles"].Items())
    policy.profiles.push_back(DecodeKoordinatorProfile(profile, policy));
  if (root["deschedulingInterval"].AsDuration())
    policy.warnings.emplace_back("deschedulingInterval has no effect; give --descheduling-interval to `stowage run`");
  if (policy.dry_run) policy.warnings.emplace_back("dryRun is set, so nothing will be evicted");
  return policy;
}

}  // namespace stowage
