#include "schedule/batch.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The scorers of kube-scheduler that a profile with these `plugins` runs, as "Name*weight".
Names Scorers(std::string_view plugins) {
  TestCluster cluster("", fmt::format("profiles: [{{plugins: {{{}}}}}]", plugins));
  Names names;
  for (const EnabledPlugin<ScorePlugin>& enabled : cluster.engine().profiles().all()[0].framework->plugins().scorers) {
    if (enabled.name == "TaintToleration" || enabled.name == "NodeAffinity" || enabled.name == "ImageLocality") {
      names.push_back(fmt::format("{}*{}", enabled.name, enabled.weight));
    }
  }
  return names;
}

std::string ConfigError(std::string_view body) {
  const Result<SchedulerConfig> config = ConfigOf(body);
  return config ? ErrorOf(Engine::Make({}, *config)) : config.error().message;
}

TEST(Profiles, FollowUpstreamsRulesForOrderAndWeight) {
  const std::pair<const char*, Names> cases[] = {
      {"", {"TaintToleration*3", "NodeAffinity*2", "ImageLocality*1"}},
      {"multiPoint: {enabled: [{name: NodeAffinity, weight: 9}]}",
       {"TaintToleration*3", "NodeAffinity*9", "ImageLocality*1"}},
      {"multiPoint: {enabled: [{name: TaintToleration}]}", {"TaintToleration*1", "NodeAffinity*2", "ImageLocality*1"}},
      {"multiPoint: {disabled: [{name: NodeAffinity}]}", {"TaintToleration*3", "ImageLocality*1"}},
      {"multiPoint: {disabled: [{name: NodeAffinity}], enabled: [{name: NodeAffinity}]}",
       {"TaintToleration*3", "ImageLocality*1", "NodeAffinity*1"}},
      {"multiPoint: {disabled: [{name: '*'}], enabled: [{name: PrioritySort}, {name: ImageLocality}]}",
       {"ImageLocality*1"}},
      {"score: {enabled: [{name: ImageLocality, weight: 5}]}",
       {"ImageLocality*5", "TaintToleration*3", "NodeAffinity*2"}},
      {"score: {disabled: [{name: '*'}], enabled: [{name: NodeAffinity}]}", {"NodeAffinity*1"}},
      {"score: {disabled: [{name: TaintToleration}], enabled: [{name: TaintToleration}]}",
       {"NodeAffinity*2", "ImageLocality*1", "TaintToleration*1"}},
  };
  for (const auto& [plugins, expected] : cases) EXPECT_EQ(Scorers(plugins), expected) << plugins;
}

TEST(Profiles, RefuseABadConfigAndSayHowToMendIt) {
  const std::pair<std::string, const char*> cases[] = {
      {"profile: []", "config:3: profile: unknown key; did you mean \"profiles\"?"},
      {"profiles: [{plugins: {scores: {}}}]", "did you mean \"score\"?"},
      {"profiles: [{plugins: {score: {enabled: [{name: NodeAfinity}]}}}]", "did you mean \"NodeAffinity\"?"},
      {"profiles: [{plugins: {filter: {disabled: [{name: NodePort}]}}}]", "did you mean \"NodePorts\"?"},
      {"profiles: [{plugins: {score: {enabled: [{name: NodePorts}]}}}]", "NodePorts does not run at score"},
      {"profiles: [{plugins: {filter: {enabled: [{name: NodePorts}, {name: NodePorts}]}}}]", "enabled twice"},
      {"profiles: [{plugins: {queueSort: {disabled: [{name: '*'}]}}}]", "enable exactly one"},
      {"profiles: [{plugins: {score: {enabled: [{name: ImageLocality, weight: 2000000000}]}}}]", "scale them down"},
      {"profiles: [{schedulerName: a}, {schedulerName: a}]", "duplicate profile name \"a\""},
      {"profiles: [{schedulerName: a}, {}]", "each needs a name"},
      {WithArgs("NodeResourceFit", ""), "did you mean \"NodeResourcesFit\"?"},
      {WithArgs("NodeResourcesFit", "scoringStrategy: {type: MostAllocated, resource: []}"),
       "did you mean \"resources\"?"},
      {WithArgs("NodeResourcesFit", "scoringStrategy: {type: MostAlocated}"), "did you mean \"MostAllocated\"?"},
      {WithArgs("NodeResourcesFit", "scoringStrategy: {type: RequestedToCapacityRatio}"), "needs a shape"},
      {WithArgs("InterPodAffinity", "hardPodAffinityWeight: 101"), "use 0 to 100"},
      {WithArgs("PodTopologySpread",
                "defaultConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway}]"),
       "defaultingType: List"},
      {"leaderElection: {leaseDuration: 5s}", "longer than renewDeadline"},
  };
  for (const auto& [body, expected] : cases) EXPECT_THAT(ConfigError(body), HasSubstr(expected)) << body;
}

TEST(Profiles, LoadWhatKubeSchedulerWrites) {
  const std::string path = "tests/framework/written-by-kube-scheduler.yaml";
  EXPECT_EQ(ErrorOf(Engine::Make({}, Unwrap(ReadSchedulerConfig(Unwrap(OpenFile(path)), path)))), "no error");
}

TEST(Profiles, ShareOneQueueSort) {
  struct Oldest final : Plugin, QueueSortPlugin {
    int64_t SortKey(const PodClass& /*pod*/) const override { return 0; }
  };
  EngineOptions options;
  options.registry.push_back({"Oldest", [](const PluginContext&) { return std::make_unique<Oldest>(); }, false});
  const SchedulerConfig config =
      Unwrap(ConfigOf("profiles: [{schedulerName: a}, {schedulerName: b, plugins: {queueSort: {disabled: [{name: "
                      "'*'}], enabled: [{name: Oldest}]}}}]"));
  EXPECT_THAT(ErrorOf(Engine::Make({}, config, options)), HasSubstr("all profiles share one queue"));
}

TEST(Profiles, EachHandlesItsOwnPodsAndRecordsUnderItsOwnName) {
  struct Recorder final : EventRecorder {
    Recorder(std::string_view scheduler, Names& heard) : name(scheduler), log(heard) {}
    void Scheduled(const Pod& pod, const std::string& node) override {
      log.push_back(fmt::format("{}: {} to {}", name, pod.meta.name, node));
    }
    void FailedScheduling(const Pod& pod, std::string_view /*message*/) override {
      log.push_back(name + ": no room for " + pod.meta.name);
    }
    std::string name;
    Names& log;
  };
  Names log;
  TestCluster cluster(
      MakeNode("busy") + MakeNode("idle") + MakePod("old", "cpu: 2, memory: 4Gi").On("busy") +
          MakePod("tight", "cpu: 1, memory: 2Gi").Spec("schedulerName: pack") + MakePod("wide", "cpu: 1, memory: 2Gi") +
          MakePod("huge", "cpu: 9").Spec("schedulerName: pack") + MakePod("alien").Spec("schedulerName: volcano"),
      "profiles: [{schedulerName: default-scheduler}, {schedulerName: pack, pluginConfig: [{name: NodeResourcesFit, "
      "args: {scoringStrategy: {type: MostAllocated}}}]}]",
      {.make_recorder = [&](std::string_view name) { return std::make_unique<Recorder>(name, log); }});
  EXPECT_TRUE(cluster.engine().profiles().Handles("pack"));
  EXPECT_FALSE(cluster.engine().profiles().Handles("volcano"));
  EXPECT_EQ(SchedulePending(cluster.scheduler()).skipped.at(0).text, "no profile for scheduler name volcano");
  EXPECT_THAT(log, ElementsAre("pack: tight to busy", "default-scheduler: wide to idle", "pack: no room for huge"));
}

}  // namespace
}  // namespace stowage::test
