// The rules of the versions for which there is no recording. Each value is worked out from upstream's formula.

#include "support/versions.h"

namespace stowage::test {
namespace {

using ByNode = std::map<std::string, int>;

std::string ClaimForAttributes(std::string_view claim_class, std::string_view volume_class) {
  return MakeNode("a") + MakeObject("StorageClass", "local", "volumeBindingMode: WaitForFirstConsumer") +
         MakeObject("PersistentVolume", "v",
                    fmt::format("spec: {{storageClassName: local, capacity: {{storage: 1Gi}}, "
                                "volumeAttributesClassName: '{}'}}",
                                volume_class)) +
         MakeObject("PersistentVolumeClaim", "c",
                    fmt::format("spec: {{storageClassName: local, volumeAttributesClassName: '{}'}}", claim_class)) +
         MakePod("p").Claim("c");
}

int64_t CpuHeldBy(const std::string& pod, std::string_view version) {
  TestCluster cluster(MakeNode("a", "cpu: 64") + pod, "", AsOf(version));
  return cluster.cluster().resources()[ResourceId::kCpu].Requested(cluster.NodeNamed("a"));
}

TEST(Before134, AttributesClassesKeepAClaimAndAFreeVolumeApart) {
  EXPECT_EQ(TestCluster(ClaimForAttributes("gold", "gold"), "", AsOf("1.34")).Feasible("p"), Names{"a"});
  EXPECT_EQ(TestCluster(ClaimForAttributes("gold", "gold"), "", AsOf("1.33")).Feasible("p"), Names{});
  EXPECT_EQ(TestCluster(ClaimForAttributes("", "gold"), "", AsOf("1.33")).Feasible("p"), Names{});
  EXPECT_EQ(TestCluster(ClaimForAttributes("", ""), "", AsOf("1.33")).Feasible("p"), Names{"a"});
}

// Each node loses one protected pod and one other. On "a" the protected one is of priority 1 and the other of 9, and on
// "b" both are of 5. Budget-first, "a" seems to cost 1; by priority it costs 9.
TEST(Version1311, ComparesNodesByTheVictimThatBreaksABudget) {
  const auto victims = [](std::string_view node, int guarded, int other) {
    return MakeNode(node, "cpu: 2") +
           MakePod(fmt::format("{}-guarded", node), "cpu: 1").Labels("app: db").Priority(guarded).On(node) +
           MakePod(fmt::format("{}-other", node), "cpu: 1").Priority(other).On(node);
  };
  const std::string text =
      victims("a", 1, 9) + victims("b", 5, 5) + MakePod("p", "cpu: 2").Priority(100) +
      MakeObject("PodDisruptionBudget", "db",
                 "spec: {selector: {matchLabels: {app: db}}}, status: {disruptionsAllowed: 0}", "uid: u");
  EXPECT_EQ(TestCluster(text, "", AsOf("1.31.1")).Schedule().at("p"), "a");
  EXPECT_EQ(TestCluster(text, "", AsOf("1.31.4")).Schedule().at("p"), "b");
}

TEST(From135, TolerationsCompareNumbersUnderTheirGate) {
  const std::string gate = "TaintTolerationComparisonOperators=true";
  const auto with = [](std::string_view effect, std::string_view toleration) {
    return MakeNode("high").Taint("sla", effect, "950") + MakeNode("equal").Taint("sla", effect, "900") +
           MakeNode("low").Taint("sla", effect, "-5") + MakeNode("words").Taint("sla", effect, "9e9") +
           MakePod("p").Spec(fmt::format("tolerations: [{{key: sla, {}}}]", toleration));
  };
  const struct {
    std::string_view toleration;
    std::string gates;
    Names feasible;
  } cases[] = {{"operator: Gt, value: '900'", gate, {"high"}},
               {"operator: Lt, value: '900'", gate, {"low"}},
               {"operator: Gt, value: '900', effect: NoExecute", gate, {}},
               {"operator: Gt, value: '900'", "", {}}};
  for (const auto& c : cases)
    EXPECT_EQ(TestCluster(with("NoSchedule", c.toleration), "", AsOf("1.35", c.gates)).Feasible("p"), c.feasible)
        << c.toleration;
  EXPECT_EQ(TestCluster(with("PreferNoSchedule", "operator: Gt, value: '900'"), "", AsOf("1.35", gate))
                .Scores("p", "TaintToleration"),
            (ByNode{{"high", 300}, {"equal", 0}, {"low", 0}, {"words", 0}}));
}

TEST(From135, ComparingTolerationsCountForNodeTaintsPolicy) {
  const auto feasible = [](std::string_view bound) {
    const std::string rules = fmt::format(
        "tolerations: [{{key: sla, operator: Gt, value: '{}'}}], topologySpreadConstraints: [{{topologyKey: "
        "kubernetes.io/hostname, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, nodeTaintsPolicy: Honor, labelSelector: "
        "{{matchLabels: {{app: web}}}}}}]",
        bound);
    return TestCluster(MakeNode("a") + MakeNode("b").Taint("sla", "NoSchedule", "5") +
                           MakePod("r").Labels("app: web").On("a") + MakePod("p").Labels("app: web").Spec(rules),
                       "", AsOf("1.35", "TaintTolerationComparisonOperators=true"))
        .Feasible("p");
  };
  EXPECT_EQ(feasible("4"), Names{"b"});
  EXPECT_EQ(feasible("5"), Names{"a"});
}

// On "skewed", 75 without the pod and 100 with it: 50 + (50 + 25) / 2. On "empty", 100 and then 75: 50 + (50 - 25) / 2.
TEST(From136, BalancedAllocationScoresTheChange) {
  const std::string text = MakeNode("skewed") + MakeNode("empty") + MakePod("r", "cpu: 2").On("skewed") +
                           MakePod("p", "memory: 4Gi") + MakePod("even", "cpu: 1, memory: 2Gi") + MakePod("none");
  for (const FastPaths paths : {FastPaths(), FastPaths::Plain()}) {
    EngineOptions options = AsOf("1.36");
    options.fast_paths = paths;
    TestCluster cluster(text, "", options);
    EXPECT_EQ(cluster.Scores("p", "NodeResourcesBalancedAllocation"), (ByNode{{"skewed", 87}, {"empty", 62}}));
    EXPECT_EQ(cluster.Scores("even", "NodeResourcesBalancedAllocation"), (ByNode{{"skewed", 75}, {"empty", 75}}));
    EXPECT_EQ(cluster.Scores("none", "NodeResourcesBalancedAllocation"), (ByNode{{"skewed", 0}, {"empty", 0}}));
  }
  EXPECT_EQ(TestCluster(text, "", AsOf("1.35")).Scores("p", "NodeResourcesBalancedAllocation"),
            (ByNode{{"skewed", 100}, {"empty", 75}}));
}

// 1000 MiB on one of two nodes counts as 500. The score is 100 * (500 - 23) / (1000 * containers - 23).
TEST(From136, ImageVolumesCountTowardLocality) {
  const std::string text =
      MakeNode("a").Status("images: [{names: ['model:1'], sizeBytes: 1048576000}]") + MakeNode("b") +
      MakePod("p").Container("image: 'app:1'").Spec("volumes: [{name: m, image: {reference: 'model:1'}}]");
  for (const auto& [version, score] : {std::pair("1.35", 0), {"1.36", 48}, {"1.37", 24}})
    EXPECT_EQ(TestCluster(text, "", AsOf(version)).Scores("p", "ImageLocality").at("a"), score) << version;
}

TEST(From136, ANodeMustDeclareTheFeaturesThatAPodNeeds) {
  const std::string nodes =
      MakeNode("new").Status(
          "declaredFeatures: [RestartAllContainersOnContainerExits, UserNamespacesHostNetworkSupport, "
          "VolumeBindMountOptions]") +
      MakeNode("old");
  const std::string_view restarts = "restartPolicyRules: [{action: RestartAllContainers}]";
  const struct {
    std::string pod;
    std::string_view last_without, first_with;
  } cases[] = {
      {MakePod("p").Container(restarts), "1.35", "1.36"},
      {MakePod("p").Spec(fmt::format("initContainers: [{{name: i, {}}}]", restarts)), "1.35", "1.36"},
      {MakePod("p").Spec("hostNetwork: true, hostUsers: false"), "1.35", "1.36"},
      {MakePod("p").Container("volumeMounts: [{name: v, mountPath: /v, bindMountOptions: [noexec]}]"), "1.36", "1.37"}};
  for (const auto& c : cases) {
    EXPECT_EQ(TestCluster(nodes + c.pod, "", AsOf(c.last_without)).Feasible("p"), (Names{"new", "old"})) << c.pod;
    EXPECT_EQ(TestCluster(nodes + c.pod, "", AsOf(c.first_with)).Feasible("p"), Names{"new"}) << c.pod;
  }
  EXPECT_EQ(TestCluster(nodes + MakePod("p").Spec("hostUsers: false"), "", AsOf("1.37")).Feasible("p").size(), 2U);

  const std::string needy = MakeNode("old") + MakePod("low").On("old") +
                            MakePod("p").Priority(9).Container(restarts).Spec("hostNetwork: true, hostUsers: false");
  EXPECT_EQ(TestCluster(needy, "", AsOf("1.36")).Message("p"),
            "0/1 nodes are available: 1 node(s) didn't match Pod's required features.");
  EXPECT_TRUE(TestCluster(needy, "", AsOf("1.36")).Schedule().empty());
  EXPECT_EQ(TestCluster(needy, "", AsOf("1.35", "NodeDeclaredFeatures=true")).Message("p"),
            "0/1 nodes are available: 1 node declared features check failed - unsatisfied requirements: "
            "RestartAllContainersOnContainerExits, UserNamespacesHostNetworkSupport.");
}

TEST(From136, APodLevelRequestIsTheLargestOfSpecAndStatus) {
  const std::string infeasible = ", conditions: [{type: PodResizePending, status: 'True', reason: Infeasible}]";
  const struct {
    int asked;
    std::string status;
    int64_t before, after;
  } cases[] = {{1, "resources: {requests: {cpu: 2}}, allocatedResources: {cpu: 3}", 1000, 3000},
               {1, "allocatedResources: {cpu: 3}", 1000, 1000},
               {8, "resources: {requests: {cpu: 2}}", 8000, 8000},
               {8, "resources: {requests: {cpu: 2}}" + infeasible, 8000, 2000}};
  for (const auto& c : cases) {
    const std::string pod =
        MakePod("r").On("a").Spec(fmt::format("resources: {{requests: {{cpu: {}}}}}", c.asked)).Status(c.status);
    EXPECT_EQ(CpuHeldBy(pod, "1.35"), c.before) << c.status;
    EXPECT_EQ(CpuHeldBy(pod, "1.36"), c.after) << c.status;
  }
}

// One container grows from 1 to 3 while the other shrinks from 4 to 1. Each one's largest makes 7, and the totals are
// 4 asked for and 5 held.
TEST(From137, AResizingPodCountsItsLargestTotal) {
  const auto resizing = [](int grown, std::string_view held, std::string_view conditions) {
    return MakeObject(
        "Pod", "r",
        fmt::format(
            "spec: {{nodeName: a, containers: [{{name: x, resources: {{requests: {{cpu: {}}}}}}}, {{name: y, "
            "resources: "
            "{{requests: {{cpu: 1}}}}}}]}}, status: {{conditions: [{}], containerStatuses: [{{name: x, resources: "
            "{{requests: {{cpu: 1}}}}}}, {{name: y, {}}}]}}",
            grown, conditions, held));
  };
  const std::string_view in_force = "resources: {requests: {cpu: 4}}";
  EXPECT_EQ(CpuHeldBy(resizing(3, in_force, ""), "1.36"), 7000);
  EXPECT_EQ(CpuHeldBy(resizing(3, in_force, ""), "1.37"), 5000);
  EXPECT_EQ(CpuHeldBy(resizing(1, "allocatedResources: {cpu: 6}", ""), "1.37"), 7000);
  EXPECT_EQ(CpuHeldBy(resizing(30, in_force, "{type: PodResizePending, status: 'True', reason: Infeasible}"), "1.37"),
            5000);
}

TEST(From137, ADriverMayKeepItsVolumesOffNodesThatLackIt) {
  const auto with = [](std::string_view driver_spec) {
    return MakeNode("a") + MakeNode("b") + MakeObject("CSINode", "a", "spec: {drivers: [{name: disk, nodeID: a}]}") +
           MakeObject("CSIDriver", "disk", fmt::format("spec: {{{}}}", driver_spec)) +
           MakeObject("StorageClass", "csi", "volumeBindingMode: WaitForFirstConsumer, provisioner: disk") +
           MakeObject("PersistentVolumeClaim", "c", "spec: {storageClassName: csi}") + MakePod("p").Claim("c");
  };
  const std::string opted_in = with("preventPodSchedulingIfMissing: true");
  EXPECT_EQ(TestCluster(opted_in, "", AsOf("1.36")).Feasible("p"), (Names{"a", "b"}));
  EXPECT_EQ(TestCluster(with(""), "", AsOf("1.37")).Feasible("p"), (Names{"a", "b"}));
  EXPECT_EQ(TestCluster(with(""), "", AsOf("1.35", "VolumeLimitScaling=true")).Feasible("p"), Names{"a"});
  TestCluster cluster(opted_in, "", AsOf("1.37"));
  EXPECT_EQ(cluster.Feasible("p"), Names{"a"});
  EXPECT_EQ(cluster.scheduler().Diagnose(cluster.PodNamed("p")).rejections.at(0).reason,
            "disk CSI driver is not installed on the node");
}

// A claim of 5Gi fills a half of one volume and a quarter of the other.
TEST(StorageCapacity, TheOlderGatePrefersATightFitAndTheNewerRoom) {
  std::string text = MakeNode("a") + MakeNode("b") +
                     MakeObject("StorageClass", "local", "volumeBindingMode: WaitForFirstConsumer") +
                     MakeObject("PersistentVolumeClaim", "c",
                                "spec: {storageClassName: local, resources: {requests: {storage: 5Gi}}}") +
                     MakePod("p").Claim("c");
  for (const auto& [node, size] : {std::pair("a", "10Gi"), {"b", "20Gi"}}) {
    text += MakeObject(
        "PersistentVolume", node,
        fmt::format("spec: {{storageClassName: local, capacity: {{storage: {}}}, nodeAffinity: {{required: "
                    "{{nodeSelectorTerms: [{{matchExpressions: [{{key: kubernetes.io/hostname, operator: In, "
                    "values: [{}]}}]}}]}}}}}}",
                    size, node));
  }
  EXPECT_EQ(TestCluster(text, "", AsOf("1.37")).Scores("p", "VolumeBinding"), (ByNode{{"a", 50}, {"b", 75}}));
  EXPECT_EQ(TestCluster(text, "", AsOf("1.32", "VolumeCapacityPriority=true")).Scores("p", "VolumeBinding"),
            (ByNode{{"a", 50}, {"b", 25}}));
}

TEST(LaterVersions, BringNamesThatAConfigMayUse) {
  const auto enabling = [](std::string_view point, std::string_view plugin) {
    return fmt::format("profiles: [{{plugins: {{{}: {{enabled: [{{name: {}}}]}}}}}}]", point, plugin);
  };
  const struct {
    std::string config;
    std::string_view refused_by, accepted_by;
  } cases[] = {{enabling("multiPoint", "NodeDeclaredFeatures"), "1.34", "1.35"},
               {WithArgs("DynamicResources", "filterTimeout: 5s"), "1.33", "1.34"},
               {WithArgs("DynamicResources", "bindingTimeout: 9m"), "1.34", "1.35"},
               {enabling("multiPoint", "GangScheduling"), "1.34", "1.35"},
               {enabling("placementGenerate", "TopologyPlacementGenerator"), "1.35", "1.36"},
               {enabling("placementScore", "PodGroupPodsCount"), "1.35", "1.36"},
               {enabling("podGroupPostFilter", "DefaultPreemption"), "1.36", "1.37"},
               {enabling("multiPoint", "DeferredPodScheduling"), "1.36", "1.37"},
               {WithArgs("VolumeBinding", "shape: [{utilization: 0, score: 0}, {utilization: 100, score: 10}]"), "1.36",
                "1.37"}};
  for (const auto& c : cases) {
    EXPECT_NE(ErrorOf(Engine::Make({}, Unwrap(ConfigOf(c.config)), AsOf(c.refused_by))), "no error") << c.config;
    EXPECT_EQ(ErrorOf(Engine::Make({}, Unwrap(ConfigOf(c.config)), AsOf(c.accepted_by))), "no error");
  }
}

}  // namespace
}  // namespace stowage::test
