#include "cluster/pod_traits.h"

#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using enum PodTraits;

TEST(PodTraits, EachIsSetByWhatItNamesAndByNothingElse) {
  const std::string term = "{topologyKey: zone, labelSelector: {}}";
  const std::string preferred = "{weight: 1, preference: {matchExpressions: [{key: a, operator: Exists}]}}";
  const std::vector<std::pair<std::string, PodTraits>> cases = {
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
  for (const auto& [pod, trait] : cases) {
    TestCluster test(MakeNode("a") + pod);
    EXPECT_EQ(test.cluster().ClassOf(test.PodNamed("p")).traits, kAnyPod | trait) << pod;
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
