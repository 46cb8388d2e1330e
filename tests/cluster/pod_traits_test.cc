#include "cluster/pod_traits.h"

#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using enum PodTraits;

std::vector<std::pair<std::string, PodTraits>> PodsWithOneTrait() {
  const std::string term = "{topologyKey: zone, labelSelector: {}}";
  const std::string preferred = "{weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}";
  return {
      {MakePod("p", "cpu: 1, memory: 1Gi, ephemeral-storage: 1Gi").Labels("app: web"), kAnyPod},
      {MakePod("p").Spec("volumes: [{name: v, emptyDir: {}}]"), kAnyPod},
      {MakePod("p").Metadata("annotations: {stowage/pin-cpus: 'true'}"), kAnnotations},
      {MakePod("p").Labels("koordinator.sh/qosClass: LSR"), kKoordinatorQos},
      {MakePod("p").Limits("example.com/fpga: 1"), kExtendedResources},
      {MakePod("p").Spec("resourceClaims: [{name: gpu, resourceClaimName: one}]"), kResourceClaims},
      {MakePod("p").Claim("data"), kVolumes},
      {MakePod("p").Spec("volumes: [{name: v, gcePersistentDisk: {pdName: one}}]"), kVolumes},
      {MakePod("p").Container("ports: [{containerPort: 80, hostPort: 80}]"), kHostPorts},
      {MakePod("p").Spec("nodeSelector: {disk: ssd}"), kNodeConstraints},
      {MakePod("p").Spec("affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [" + preferred +
                         "]}}"),
       kNodeConstraints},
      {MakePod("p").Spec("affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [" + term +
                         "]}}"),
       kAffinityTerms},
      {MakePod("p").Spec(
           "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]"),
       kSpreadConstraints},
      {MakePod("p").Spec("schedulingGates: [{name: wait}]"), kSchedulingGates},
  };
}

TEST(PodTraits, EachIsSetByWhatItNamesAndByNothingElse) {
  for (const auto& [pod, trait] : PodsWithOneTrait()) {
    TestCluster test(MakeNode("a") + pod);
    EXPECT_EQ(test.cluster().ClassOf(test.PodNamed("p")).traits, kAnyPod | trait) << pod;
  }
}

TEST(PodTraits, ThoseThatNoManifestOfAPodGives) {
  TestCluster test(MakeNode("a"));
  const auto traits_of = [&](PodSpec spec) { return test.cluster().ClassFor({.spec = std::move(spec)}).traits; };
  EXPECT_EQ(traits_of({.pinned_node = "a"}), kAnyPod | kNodeName);
  EXPECT_EQ(traits_of({.required_node_features = {1}}), kAnyPod | kNodeFeatures);
  EXPECT_EQ(traits_of({.fault = "unreadable"}), kAnyPod | kFault);
}

TEST(PodTraits, APluginHasNothingToSayOfAPodThatItIsNotConcernedWith) {
  for (const auto& [manifest, trait] : PodsWithOneTrait()) {
    SCOPED_TRACE(manifest);
    TestCluster test(MakeNode("a") + MakeNode("b", "cpu: 4, nvidia.com/gpu: 2").Zone("z") + manifest);
    const PodClass& pod = test.cluster().ClassOf(test.PodNamed("p"));
    Framework& framework = *test.scheduler().ProfileOf(test.PodNamed("p")).framework;
    const ProfilePlugins& plugins = framework.plugins();
    const NodeMask& all = test.cluster().nodes().all();
    NodeMask left = all;
    FeasibleNodes feasible(left);
    Allocation allocation;
    size_t asked = 0;
    const auto for_unconcerned = [&](const auto& enabled, const auto& is_silent) {
      for (const auto& each : enabled) {
        if (each.Concerns(pod)) continue;
        ++asked;
        EXPECT_TRUE(is_silent(*each.plugin)) << each.name;
      }
    };
    for_unconcerned(plugins.pre_enqueues, [&](auto& plugin) { return !plugin.PreEnqueue(pod); });
    for_unconcerned(plugins.pre_filters, [&](auto& plugin) { return !plugin.PreFilter(pod, feasible) && left == all; });
    for_unconcerned(plugins.filters, [&](auto& plugin) {
      plugin.Filter(pod, feasible);
      return left == all;
    });
    for_unconcerned(plugins.scorers, [&](auto& plugin) {
      ScoreColumn column(all.capacity());
      NodeScores scores(column);
      plugin.Score(pod, all, scores);
      return scores.TotalOf(test.NodeNamed("a")) == 0 && scores.TotalOf(test.NodeNamed("b")) == 0;
    });
    for_unconcerned(plugins.reservers, [&](auto& plugin) {
      plugin.Reserve(pod, test.NodeNamed("b"), allocation);
      return allocation.empty();
    });
    EXPECT_GT(asked, 10U);
  }
}

TEST(PodTraits, TheFirstAffinityTermThatArrivesHoldsAgainstPodsThatHaveNone) {
  TestCluster test(MakeNode("a") + MakeNode("b") + MakePod("web").Labels("app: web"));
  EXPECT_EQ(test.Feasible("web"), Names({"a", "b"}));
  const std::string hermit = MakePod("hermit").On("a").Spec(
      "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
      "kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}]}}");
  for (Object& object : DecodeAll(hermit)) test.cluster().Apply(std::move(object));
  EXPECT_EQ(test.Feasible("web"), Names({"b"}));
}

}  // namespace
}  // namespace stowage::test
