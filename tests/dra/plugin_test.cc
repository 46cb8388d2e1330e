#include "controllers/what_if.h"
#include "dra/claim_allocations.h"
#include "explain/explanation.h"
#include "schedule/batch.h"
#include "support/devices.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kSameRoot = "constraints: [{matchAttribute: gpu.example.com/root}]";

// The pod "p", with a claim of its own.
std::string PodAsking(std::string_view requests, std::string_view fields = "") {
  return TemplateFor("t", requests, fields) + MakePod("p").Spec(UsesTemplate("t"));
}

// "node request=device ..." for the pod, which it then places. Else why it does not fit.
std::string Give(TestCluster& cluster, std::string_view name = "p") {
  const PodId pod = cluster.PodNamed(name);
  const Decision decision = cluster.scheduler().Decide(pod);
  if (decision.kind != Decision::Kind::kFits) return cluster.Message(name);
  cluster.cluster().Place(pod, decision.node, decision.allocation);
  std::string text = cluster.cluster().nodes().NameOf(decision.node);
  const auto* given = PartOf<dra::ClaimAllocations>(decision.allocation);
  for (const dra::PodClaim& claim : given ? given->claims : std::vector<dra::PodClaim>()) {
    for (const AllocatedDevice& each : claim.allocation->devices) text += " " + each.request + "=" + each.device;
  }
  return text;
}

std::string Given(const std::string& manifests, std::string_view config = "", const EngineOptions& options = {}) {
  TestCluster cluster(manifests, config, options);
  return Give(cluster);
}

EngineOptions InVersion(int32_t minor) { return {.features = Features({1, minor, 0}, VersionSource::kUser)}; }

std::string Holder(std::string_view device, int priority = 0) {
  MakePod pod("holder");
  return WithGeneratedClaim(pod.On("n").Priority(priority), "held") + HeldBy("holder", "held", "n", device);
}

TEST(DynamicResources, AllocatesOrSaysWhyNotInUpstreamsWords) {
  const std::string error = "running \"DynamicResources\" filter plugin: ";
  const std::string cannot = "0/1 nodes are available: 1 cannot allocate all claims.";
  const std::pair<std::string, std::string> cases[] = {
      {PodAsking(Ask("r", 2)), "n r=gpu-0 r=gpu-1"},
      {Holder("gpu-0") + PodAsking(Ask("r", 2), kSameRoot), "n r=gpu-2 r=gpu-3"},
      {Holder("gpu-0") + PodAsking(Ask("r", 0)), cannot},
      {Holder("gpu-0") + PodAsking(Ask("r", 1, "adminAccess: true") + Ask("s", 1)), "n r=gpu-0 s=gpu-1"},
      {PodAsking(Ask("r", 1, "adminAccess: true") + Ask("s", 4)), cannot},
      {PodAsking(Ask("r", 5)), cannot},
      {MakePod("p").Spec(UsesClaim("c")), "0/1 nodes are available: could not find ResourceClaim \"default/c\"."},
      {MakePod("p").Spec(UsesTemplate("t")),
       "0/1 nodes are available: pod \"default/p\": ResourceClaim not created yet."},
      {PodAsking("{name: r, firstAvailable: [{name: a, deviceClassName: gpu}, {name: b, deviceClassName: tpu}]}"),
       "0/1 nodes are available: request r/b: device class tpu does not exist."},
      {HeldBy("other", "c", "far", "gpu-0") + MakePod("p").Spec(UsesClaim("c")),
       "0/1 nodes are available: 1 resourceclaim not available on the node."},
      {PodAsking(Ask("r", 33)),
       error + "claim default/p-gpus: number of requested devices 33 exceeds the claim limit of 32"},
      {PodAsking(Ask("r", 1, Where("device.attributes[device.driver].x"))),
       error + "claim default/p-gpus: selector #0: CEL runtime error: no such key: x"},
      {PodAsking(Ask("r", 0), kSameRoot),
       error + "claim default/p-gpus, request r: cannot add device gpu.example.com/n/gpu-2 because a claim constraint "
               "would not be satisfied"},
      {SliceOn("n", GpuDevices(1) + GpuDevices(1)) + PodAsking(Ask("r", 1)),
       error + "pool n is invalid: duplicate device name gpu-0"},
  };
  for (const auto& [more, expected] : cases) EXPECT_EQ(Given(GpuClass() + NodeWithGpus("n", 4) + more), expected);
}

TEST(DynamicResources, AnErrorCountsOnlyOnANodeThatTheOtherFiltersPass) {
  const std::string devices = GpuClass() + NodeWithGpus("good", 1) + SliceOn("odd", "{name: bare}") +
                              PodAsking(Ask("r", 1, Where("device.attributes[device.driver].index == 0")));
  EXPECT_THAT(Given(devices + MakeNode("odd")), HasSubstr("no such key: index"));
  EXPECT_EQ(Given(devices + MakeNode("odd").Taint("t")), "good r=gpu-0");
}

TEST(DynamicResources, ASelectorThatCannotBeCompiledFailsOnlyItsOwnPodsEachByName) {
  TestCluster cluster(GpuClass() + NodeWithGpus("n", 2) + PodAsking(Ask("r", 1, Where("isIP('x')"))) +
                      MakePod("q").Spec(UsesTemplate("t")) + TemplateFor("one", Ask("r", 1)) +
                      MakePod("fine").Spec(UsesTemplate("one")));
  const BatchResult result = SchedulePending(cluster.scheduler());
  EXPECT_EQ(result.placements.size(), 1U);
  EXPECT_EQ(&cluster.cluster().ClassOf(cluster.PodNamed("p")), &cluster.cluster().ClassOf(cluster.PodNamed("q")));
  EXPECT_THAT(result.unschedulable.at(0).text, HasSubstr("claim default/p-gpus: "));
  EXPECT_THAT(result.unschedulable.at(1).text, HasSubstr("claim default/q-gpus: "));
}

TEST(DynamicResources, PodsThatShareAClaimGoWhereTheFirstAllocatedIt) {
  TestCluster cluster(GpuClass() + NodeWithGpus("a", 1) + NodeWithGpus("b", 1) + ClaimFor("c", Ask("r", 1)) +
                      MakePod("p", "cpu: 1").Spec(UsesClaim("c")) + MakePod("q", "cpu: 1").Spec(UsesClaim("c")));
  const std::string first = Give(cluster);
  EXPECT_EQ(Give(cluster, "q"), first);
  for (const char* name : {"p", "q"}) cluster.cluster().Unplace(cluster.PodNamed(name));
  EXPECT_THAT(cluster.Feasible("q"), ElementsAre("a", "b"));
}

TEST(DynamicResources, CountingSettlesHopelessAndTightClaims) {
  std::string devices;
  for (int i = 1; i < 64; ++i)
    devices += fmt::format("{{name: d{0}, attributes: {{index: {{int: {0}}}, root: {{int: {1}}}}}}},", i, i / 32);
  const std::string node = GpuClass() + MakeNode("n") + SliceOn("n", devices);
  EXPECT_THAT(Given(node + PodAsking(Ask("r", 32), kSameRoot)), testing::StartsWith("n r=d32 r=d33"));
  EXPECT_THAT(Given(node + PodAsking(Ask("r", 16) + Ask("s", 16), kSameRoot)), testing::StartsWith("n r=d32"));
  const std::string low = Where("device.attributes[device.driver].index <= 24");
  EXPECT_THAT(Given(node + PodAsking(Ask("r", 12, low) + Ask("s", 13, low))), HasSubstr("cannot allocate all claims"));
  EXPECT_THAT(Given(node + PodAsking(Ask("r", 8) + Ask("s", 24, low))), testing::StartsWith("n r=d25"));
}

TEST(DynamicResources, FollowsTheVersionOnIncompletePoolsAndOnScores) {
  const std::string half = MakeObject("ResourceSlice", "half",
                                      "spec: {driver: gpu.example.com, nodeName: n, devices: [{name: d}], pool: "
                                      "{name: n, generation: 2, resourceSliceCount: 2}}");
  const std::string updating = GpuClass() + NodeWithGpus("n", 1) + half + PodAsking(Ask("r", 1));
  EXPECT_EQ(Given(updating), "n r=d");
  EXPECT_THAT(Given(updating, "", InVersion(35)), HasSubstr("cannot allocate"));

  const std::string choices = GpuClass() + NodeWithGpus("a", 1) + NodeWithGpus("b", 2) +
                              PodAsking(
                                  "{name: r, firstAvailable: [{name: two, deviceClassName: gpu, count: 2}, "
                                  "{name: one, deviceClassName: gpu}]}");
  EXPECT_EQ(TestCluster(choices).Scores("p", "DynamicResources").at("b"), 0);
  EXPECT_EQ(TestCluster(choices, "", InVersion(35)).Scores("p", "DynamicResources"),
            (std::map<std::string, int>{{"a", 174}, {"b", 200}}));
}

TEST(DynamicResources, MindsTaintRulesAndBindingConditions) {
  const std::string ruled =
      GpuClass() + NodeWithGpus("n", 2) +
      MakeObject("DeviceTaintRule", "r", "spec: {deviceSelector: {device: gpu-0}, taint: {key: k, effect: NoExecute}}");
  EXPECT_EQ(Given(ruled + PodAsking(Ask("r", 1))), "n r=gpu-1");
  EXPECT_EQ(Given(ruled + PodAsking(Ask("r", 1, "tolerations: [{key: k, operator: Exists}]"))), "n r=gpu-0");
  const std::string slow = GpuClass() + MakeNode("n") + SliceOn("n", GpuDevices(1, "bindingConditions: [Attached]")) +
                           PodAsking(Ask("r", 1));
  EXPECT_THAT(Given(slow), HasSubstr("cannot allocate"));
  EXPECT_EQ(Given(slow, "", InVersion(36)), "n r=gpu-0");
}

TEST(DynamicResources, AClassServesAnExtendedResourceWhereNoDevicePluginDoes) {
  const std::string pod = MakePod("p", "cpu: 1, nvidia.com/gpu: 2");
  const std::string served = GpuClass("extendedResourceName: nvidia.com/gpu") + pod;
  EXPECT_EQ(Given(served + NodeWithGpus("n", 2)), "n container-0-request-1=gpu-0 container-0-request-1=gpu-1");
  EXPECT_EQ(Given(served + MakeNode("n", "cpu: 1, nvidia.com/gpu: 2")), "n");
  EXPECT_THAT(Given(served + MakeNode("n", "cpu: 1, nvidia.com/gpu: 1") + SliceOn("n", GpuDevices(2))),
              HasSubstr("Insufficient nvidia.com/gpu"));
  EXPECT_THAT(Given(served + NodeWithGpus("n", 2),
                    "profiles: [{plugins: {multiPoint: {disabled: [{name: DynamicResources}]}}}]"),
              HasSubstr("Insufficient nvidia.com/gpu"));
  EXPECT_THAT(Given(GpuClass() + NodeWithGpus("n", 1) + MakePod("p", "deviceclass.resource.kubernetes.io/gpu: 1"), "",
                    InVersion(36)),
              HasSubstr("=gpu-0"));
}

TEST(DynamicResources, InitContainersReuseDevicesFromVersion135) {
  const std::string text =
      GpuClass("extendedResourceName: a.io/gpu") + NodeWithGpus("n", 2) +
      MakePod("p", "a.io/gpu: 1").Spec("initContainers: [{name: i, resources: {limits: {a.io/gpu: 2}}}]");
  EXPECT_THAT(Given(text), HasSubstr("cannot allocate"));
  EXPECT_EQ(Given(text, "", InVersion(35)), "n container-1-request-0=gpu-0 container-0-request-0=gpu-1");
}

TEST(DynamicResources, APodOfAnOldSnapshotIsSkipped) {
  TestCluster cluster(MakeNode("n") + MakePod("p").Spec("resourceClaims: [{}]"));
  EXPECT_THAT(SchedulePending(cluster.scheduler()).skipped.at(0).text, HasSubstr("old snapshot"));
}

TEST(DynamicResources, PreemptsForDevicesOnlyWhenToldTo) {
  const std::string text = GpuClass() + NodeWithGpus("n", 1) + Holder("gpu-0") + TemplateFor("one", Ask("r", 1)) +
                           MakePod("p").Priority(9).Spec(UsesTemplate("one"));
  EXPECT_THAT(TestCluster(text).Schedule(), IsEmpty());
  TestCluster cluster(text, WithArgs("DynamicResources", "preemptForDevices: true"));
  EXPECT_THAT(cluster.NamesOf(SchedulePending(cluster.scheduler()).placements.at(0).preempted), ElementsAre("holder"));
}

TEST(DynamicResources, AGangTooPreemptsForDevicesOnlyWhenToldTo) {
  std::string text =
      GpuClass() + NodeWithGpus("n", 2) + Holder("gpu-0") + TemplateFor("one", Ask("r", 1)) +
      "---\n{apiVersion: scheduling.x-k8s.io/v1alpha1, kind: PodGroup, metadata: {name: g}, spec: {minMember: 2}}\n";
  for (const char* name : {"p", "q"})
    text += MakePod(name).Priority(9).Labels("scheduling.x-k8s.io/pod-group: g").Spec(UsesTemplate("one"));
  EXPECT_THAT(TestCluster(text).Schedule(), IsEmpty());
  EXPECT_EQ(TestCluster(text, WithArgs("DynamicResources", "preemptForDevices: true")).Schedule().size(), 2U);
}

TEST(DynamicResources, ThePackingPresetLeavesWholeNodesAndLargeDevices) {
  const auto packed = [](const std::string& text) {
    return Given(GpuClass() + text + PodAsking(Ask("r", 1)),
                 "profiles: [{plugins: {multiPoint: {enabled: [{name: DevicePacking, weight: 2}]}}, "
                 "pluginConfig: [{name: DynamicResources, args: {packDevices: true}}]}]");
  };
  EXPECT_EQ(packed(NodeWithGpus("a", 4) + NodeWithGpus("n", 4) + Holder("gpu-0")), "n r=gpu-1");
  EXPECT_EQ(packed(MakeNode("n") + SliceOn("n",
                                           "{name: large, capacity: {memory: {value: 80Gi}}}, "
                                           "{name: small, capacity: {memory: {value: 24Gi}}}")),
            "n r=small");
}

TEST(DynamicResources, ExplainNamesTheRequestOrConstraintAndWhatWouldFit) {
  const auto shortfalls = [](const std::string& pod) {
    TestCluster cluster(GpuClass() + NodeWithGpus("n", 3) + Holder("gpu-0") + pod);
    return Explain(cluster.scheduler(), cluster.PodNamed("p")).nearest.at(0).shortfalls;
  };
  EXPECT_THAT(
      shortfalls(PodAsking(Ask("r", 3))),
      ElementsAre("request r of claim gpus asks for 3 devices of class gpu, and the node has 3, with 1 allocated",
                  "the claims fit with count: 2 in request r of claim gpus"));
  EXPECT_THAT(shortfalls(PodAsking(Ask("r", 2), kSameRoot)),
              ElementsAre(HasSubstr("too few free devices share one gpu.example.com/root"), HasSubstr("count: 1")));
}

TEST(DynamicResources, ADrainClearsClaimsAndANewNodeHasItsModelsDevices) {
  LoadedSnapshot loaded = Unwrap(Load(GpuClass() + NodeWithGpus("n", 1) + HeldBy("p", "c", "n", "gpu-0") +
                                      MakePod("p").On("n").Spec(UsesClaim("c"))));
  Unwrap(ApplyWhatIf({.drain = {"n"}, .add = {{.count = 1, .like = "n"}}}, DefaultSchema(), loaded.snapshot));
  const auto engine = Unwrap(Engine::Make(std::move(loaded.snapshot), Unwrap(PresetConfig("default"))));
  const Placement placement = SchedulePending(engine->scheduler()).placements.at(0);
  EXPECT_EQ(PartOf<dra::ClaimAllocations>(placement.allocation)->claims.at(0).allocation->devices.at(0).pool,
            "n-new-1");
}

TEST(DynamicResources, BadInputIsNamed) {
  const std::pair<std::string, const char*> cases[] = {
      {ClaimFor("c", Ask("r", 1), "constraints: [{matchAttribute: root}]"), "needs its domain"},
      {ClaimFor("c", Ask("r", 1), "constraints: [{matchAttribute: a/b, requests: [s]}]"), "has no request \"s\""},
      {ClaimFor("c", Ask("r", 1) + Ask("r", 1)), "two are named \"r\""},
      {MakeObject("ResourceClaimTemplate", "t", "spec: {devices: {}}"), "under spec.spec"},
      {SliceOn("n", "{name: d, attributes: {model: a100}}"), "needs a type"},
      {"{apiVersion: resource.k8s.io/v1alpha3, kind: DeviceClass, metadata: {name: c}}", "cannot read"},
  };
  for (const auto& [text, error] : cases) EXPECT_THAT(ErrorOf(Load(text)), HasSubstr(error));
  EXPECT_THAT(Unwrap(Load(MakeNode("n") + MakePod("p").On("n").Spec(UsesClaim("c")))).warnings,
              ElementsAre(HasSubstr("their devices count as free")));
}

}  // namespace
}  // namespace stowage::test
