#include <gmock/gmock.h>

#include "rebalance/scenario.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Policy, SaysWhatIsWrongAndWhatToWrite) {
  const auto low = [](std::string_view args) { return Running("LowNodeUtilization", args); };
  const auto evictor = [](std::string_view args) { return Running("RemoveDuplicates", "", args); };
  const std::string band(kCpuBand);
  const struct {
    std::string body;
    std::string_view error;
  } cases[] = {
      {"maxNoOfPodsToEvictTotl: 3", "maxNoOfPodsToEvictTotal"},
      {"maxNoOfPodsToEvictPerNode: -1", "maxNoOfPodsToEvictPerNode"},
      {"nodeSelector: 'a in b'", "nodeSelector"},
      {Running("LowNodeUtilisation", band), "LowNodeUtilization"},
      {low("treshold: {cpu: 20}, targetThresholds: {cpu: 70}"), R"(did you mean "thresholds")"},
      {low("thresholds: {memroy: 20}, targetThresholds: {memroy: 70}"), R"(did you mean "memory")"},
      {low("thresholds: {cpu: 120}, targetThresholds: {cpu: 70}"), "use 0 to 100"},
      {low("thresholds: {cpu: 80}, targetThresholds: {cpu: 70}"), "use at most its targetThresholds (70)"},
      {low("thresholds: {cpu: 20}, targetThresholds: {memory: 70}"), "lacks cpu"},
      {low(""), "names no resource"},
      {low(band + ", evictableNamespaces: {include: [a]}"), "use exclude"},
      {low(band + ", metricsUtilization: {source: KubernetesMetrics}"), "metricsProviders"},
      {"metricsProviders: [{source: Prometheus, prometheus: {url: 'https://p'}}]\n" +
           low(band + ", metricsUtilization: {source: Prometheus, prometheus: {query: up}}"),
       "MetricResource"},
      {"metricsProviders: [{source: KubernetesMetrics}]\nmetricsCollector: {enabled: true}", "old spelling"},
      {Running("HighNodeUtilization", "thresholds: {cpu: 20}, evictionModes: [Fast]"), "OnlyThresholdingResources"},
      {Running("PodLifeTime", ""), "maxPodLifeTimeSeconds"},
      {Running("RemoveFailedPods", "namespaces: {include: [a], exclude: [b]}"), "both include and exclude"},
      {Running("LowNodeLoad", "lowThresholds: {cpu: 1}, highThresholds: {cpu: 2}, prodHighThresholds: {cpu: 2}"),
       "prodLowThresholds"},
      {Running("LowNodeLoad", "nodePools: [{name: gpu}]"), "names no resource"},
      {Running("PodLifeTime", "conditions: [{}]"), "would match any condition"},
      {evictor("podProtections: {defaultDisabled: [PodsWithPVC]}"), "PodsWithLocalStorage"},
      {evictor("podProtections: {extraEnabled: [PodsWithPVC, PodsWithPVC]}"), "comes twice"},
      {evictor("podProtections: {extraEnabled: [PodsWithPVC]}, evictDaemonSetPods: true"),
       "list DaemonSetPods under defaultDisabled"},
      {evictor("priorityThreshold: {value: 1, name: low}"), "both value and name"},
      {"profiles: [{plugins: {balance: {enabled: [RemoveDuplicates]}}}]", "no entry in pluginConfig"},
      {"profiles: [{pluginConfig: [{name: RemoveDuplicates}], plugins: {deschedule: {enabled: [RemoveDuplicates]}}}]",
       "list it under balance"},
      {"profiles: [{evictionOrder: {by: [priorty]}}]", R"(did you mean "priority")"},
  };
  for (const auto& each : cases)
    EXPECT_THAT(ErrorOf(PolicyOf(each.body)), HasSubstr(std::string(each.error))) << each.body;
}

TEST(Policy, WarnsOfAStrategyThatIsConfiguredButNotEnabled) {
  EXPECT_THAT(Unwrap(PolicyOf("profiles: [{name: p, pluginConfig: [{name: RemoveDuplicates}]}]")).warnings,
              ElementsAre(HasSubstr("plugins.balance.enabled"), HasSubstr("enables no strategy")));
}

TEST(Policy, ReadsItsConfigMap) {
  const Policy policy =
      Unwrap(ReadPolicy(OpenMemory("kind: ConfigMap\napiVersion: v1\nmetadata: {name: p}\ndata:\n  policy.yaml: |\n"
                                   "    apiVersion: descheduler/v1alpha2\n    kind: DeschedulerPolicy\n"
                                   "    maxNoOfPodsToEvictTotal: 0\n"),
                        "map"));
  EXPECT_EQ(policy.caps.total, 0);
  EXPECT_EQ(policy.caps.per_node, std::nullopt);
}

TEST(Policy, IsFoundWherePeopleKeepIt) {
  const std::string values = "{kind: CronJob, deschedulerPolicy: {maxNoOfPodsToEvictTotal: 7, profiles: []}}";
  const auto read = [](const std::string& text) { return ReadPolicy(OpenMemory(text), "file"); };
  for (const std::string& text : {values, "descheduler: " + values, "kind: HelmRelease\nspec: {values: " + values + "}",
                                  "kind: Application\nspec: {source: {helm: {values: '" + values + "'}}}",
                                  "kind: ConfigMap\ndata: {values.yaml: '" + values + "'}"})
    EXPECT_EQ(Unwrap(read(text)).caps.total, 7) << text;
  EXPECT_THAT(ErrorOf(read("deschedulerPolicy: {nodeSelector: a=b}")), HasSubstr("helm get values --all"));
  EXPECT_THAT(ErrorOf(read("kind: CronJob")), HasSubstr("Helm values with deschedulerPolicy"));
  EXPECT_THAT(ErrorOf(read("cmdOptions:\n  dry-run:true\ndeschedulerPolicy: {profiles: []}")),
              HasSubstr("cmdOptions is a single value"));
  for (const auto& [option, is_dry] :
       {std::pair("dry-run: true", true), {"dry-run: null", true}, {"dry-run: false", false}, {"v: 3", false}}) {
    const std::string text = fmt::format("{{cmdOptions: {{{}}}, deschedulerPolicy: {{profiles: []}}}}", option);
    EXPECT_EQ(Unwrap(read(text)).dry_run, is_dry) << option;
  }
}

TEST(Policy, ReadsKoordinatorsConfig) {
  const Policy policy = Unwrap(ReadPolicy(OpenMemory(R"(
apiVersion: descheduler/v1alpha2
kind: DeschedulerConfiguration
leaderElection: {leaderElect: true}
dryRun: true
profiles:
- name: load
  plugins:
    balance: {disabled: [{name: "*"}], enabled: [{name: LowNodeLoad}]}
    evict: {enabled: [{name: MigrationController}]}
  pluginConfig:
  - {name: MigrationController, args: {namespaces: {exclude: [kube-system]}, evictQPS: "10"}}
  - {name: LowNodeLoad, args: {kind: LowNodeLoadArgs, lowThresholds: {cpu: 40}, highThresholds: {cpu: 70}}}
)"),
                                          "file"));
  EXPECT_EQ(policy.profiles.at(0).strategies.at(0).name, "LowNodeLoad");
  EXPECT_THAT(policy.profiles.at(0).evictor.scope.excluded, ElementsAre("kube-system"));
  EXPECT_TRUE(policy.dry_run);
  EXPECT_THAT(policy.warnings, ElementsAre(HasSubstr("evictQPS"), HasSubstr("dryRun")));
}

TEST(Policy, TheExamplesLoadWithNoWarning) {
  for (const char* path : {"examples/policy.yaml", "examples/policy-consolidate.yaml"}) {
    EXPECT_THAT(Unwrap(ReadPolicy(path)).warnings, testing::IsEmpty()) << path;
  }
}

TEST(Policy, AMissingPriorityClassIsAnError) {
  TestCluster cluster(TenCores("a") + TenCores("b"));
  const Policy policy = Unwrap(PolicyOf(Running("RemoveDuplicates", "", "priorityThreshold: {name: gold}")));
  EXPECT_THAT(ErrorOf(PlanRebalance(cluster.scheduler(), policy, {})), HasSubstr("no PriorityClass \"gold\""));
}

}  // namespace
}  // namespace stowage::test
