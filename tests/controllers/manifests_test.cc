#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string WorkloadOf(std::string_view kind, std::string_view spec, std::string_view metadata = "",
                       std::string_view pod_spec = "") {
  return MakeObject(
      kind, "web",
      fmt::format("spec: {{selector: {{matchLabels: {{app: web}}}}, template: {{metadata: {{labels: {{app: web}}}}, "
                  "spec: {{containers: [{{name: c}}], {}}}}}, {}}}",
                  pod_spec, spec),
      metadata);
}

Names PendingIn(const std::string& text) {
  Names names;
  for (const Pod& pod : Unwrap(Load(text)).snapshot.pods) {
    if (pod.node_name.empty()) names.push_back(pod.meta.name);
  }
  return names;
}

PodSpec LastSpec(const std::string& text) { return *Unwrap(Load(text)).snapshot.pods.back().spec; }

TEST(Manifests, AWorkloadStandsForItsMissingReplicas) {
  const auto replica = [](std::string_view name) { return MakePod(name).Labels("app: web").On("a"); };
  const struct {
    const char* name;
    std::string text;
    Names pending;
  } cases[] = {
      {"one by default", WorkloadOf("Deployment", ""), {"web-1"}},
      {"from a server", WorkloadOf("Deployment", "replicas: 3", "uid: u"), {}},
      {"some run already", replica("web-1") + WorkloadOf("ReplicaSet", "replicas: 3"), {"web-2", "web-3"}},
      {"a finished pod is missing", replica("x").Status("phase: Failed") + WorkloadOf("Deployment", ""), {"web-1"}},
      {"another Deployment's pod",
       replica("x").OwnedBy("ReplicaSet", "web-canary-5d") + WorkloadOf("Deployment", ""),
       {"web-1"}},
      {"its own pod", replica("x").OwnedBy("ReplicaSet", "web-5d") + WorkloadOf("Deployment", ""), {}},
      {"ordinals", replica("web-1") + WorkloadOf("StatefulSet", "replicas: 3"), {"web-0", "web-2"}},
      {"a failed ordinal", replica("web-0").Status("phase: Failed") + WorkloadOf("StatefulSet", ""), {"web-0"}},
      {"a daemon that brings the network up",
       MakeNode("a").Taint("node.kubernetes.io/network-unavailable") +
           WorkloadOf("DaemonSet", "", "", "hostNetwork: true"),
       {"web-a"}},
      {"a Job runs no more than it needs", WorkloadOf("Job", "parallelism: 5, completions: 2"), {"web-1", "web-2"}},
      {"a suspended Job", WorkloadOf("Job", "suspend: true"), {}},
      {"a daemon on each node that wants one",
       MakeNode("a") + MakeNode("b").Spec("unschedulable: true") + MakeNode("c").Taint("gpu") + replica("x") +
           WorkloadOf("DaemonSet", ""),
       {"web-b"}},
  };
  for (const auto& c : cases) EXPECT_EQ(PendingIn(c.text), c.pending) << c.name;
}

TEST(Manifests, AStatefulSetGetsItsClaims) {
  const Snapshot snapshot =
      Unwrap(
          Load(MakeObject("StorageClass", "fast", "volumeBindingMode: WaitForFirstConsumer",
                          "annotations: {storageclass.kubernetes.io/is-default-class: 'true'}") +
               WorkloadOf(
                   "StatefulSet",
                   "volumeClaimTemplates: [{metadata: {name: data}, spec: {resources: {requests: {storage: 1Ki}}}}]")))
          .snapshot;
  EXPECT_THAT(snapshot.pods[0].spec->claims, ElementsAre("data-web-0"));
  const auto* claim = snapshot.objects.Find<PersistentVolumeClaim>("default/data-web-0");
  ASSERT_NE(claim, nullptr);
  EXPECT_EQ(claim->ClassName(), "fast");
  EXPECT_EQ(claim->spec.bytes, 1024);
}

TEST(Manifests, AClaimTemplateReplacesTheVolumeOfItsName) {
  EXPECT_THAT(LastSpec(WorkloadOf("StatefulSet", "volumeClaimTemplates: [{metadata: {name: data}}]", "",
                                  "volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]"))
                  .claims,
              ElementsAre("data-web-0"));
}

TEST(Manifests, PriorityComesFromItsClassUnlessStored) {
  const std::string classes = MakeObject("PriorityClass", "high", "value: 9, preemptionPolicy: Never") +
                              MakeObject("PriorityClass", "usual", "value: 3, globalDefault: true");
  EXPECT_EQ(LastSpec(classes + MakePod("p").Spec("priorityClassName: high")).priority, 9);
  EXPECT_TRUE(LastSpec(classes + MakePod("p").Spec("priorityClassName: high")).never_preempts);
  EXPECT_EQ(LastSpec(classes + MakePod("p")).priority, 3);
  EXPECT_EQ(LastSpec(classes + MakePod("p").Spec("priorityClassName: high").Priority(1)).priority, 1);
  EXPECT_EQ(LastSpec(MakePod("p").Spec("priorityClassName: system-node-critical")).priority, 2'000'001'000);
  EXPECT_EQ(LastSpec(MakePod("old").Spec("priorityClassName: seen").Priority(7) +
                     MakePod("p").Spec("priorityClassName: seen"))
                .priority,
            7);
  EXPECT_THAT(ErrorOf(Load(std::string(MakePod("p").Spec("priorityClassName: gone")))),
              HasSubstr("no PriorityClass \"gone\""));
}

TEST(Manifests, RequestsAreWhatTheServerWouldStore) {
  const std::string sandbox = MakeObject("RuntimeClass", "sandbox", "overhead: {podFixed: {cpu: 250m}}");
  const auto init = [](std::string_view cpu, bool sidecar) {
    return fmt::format("{{resources: {{requests: {{cpu: {}}}}}{}}}", cpu, sidecar ? ", restartPolicy: Always" : "");
  };
  const struct {
    const char* name;
    std::string text;
    int64_t millicores;
  } cases[] = {
      {"from limits", MakePod("p").Limits("cpu: 2"), 2000},
      {"overhead", sandbox + MakePod("p", "cpu: 1").Spec("runtimeClassName: sandbox"), 1250},
      {"stored overhead wins", sandbox + MakePod("p", "cpu: 1").Spec("runtimeClassName: sandbox, overhead: {cpu: 1m}"),
       1001},
      {"LimitRange",
       MakeObject("LimitRange", "r", "spec: {limits: [{type: Container, default: {cpu: 300m}}]}") + MakePod("p"), 300},
      {"a large init container", MakePod("p", "cpu: 1").Spec("initContainers: [" + init("3", false) + "]"), 3000},
      {"a sidecar adds", MakePod("p", "cpu: 1").Spec("initContainers: [" + init("2", true) + "]"), 3000},
      {"init after a sidecar",
       MakePod("p", "cpu: 1").Spec("initContainers: [" + init("2", true) + ", " + init("3", false) + "]"), 5000},
      {"init before a sidecar",
       MakePod("p", "cpu: 1").Spec("initContainers: [" + init("4", false) + ", " + init("2", true) + "]"), 4000},
      {"pod level", MakePod("p", "cpu: 1").Spec("resources: {requests: {cpu: 4}}"), 4000},
      {"pod-level limit alone", MakePod("p").Spec("resources: {limits: {cpu: 4}}"), 4000},
      {"shrinking in place",
       MakePod("p", "cpu: 1").Status("containerStatuses: [{name: main, resources: {requests: {cpu: 2}}}]"), 2000},
  };
  for (const auto& c : cases) EXPECT_EQ(PodRequests(LastSpec(c.text)).Amount(kCpu), c.millicores) << c.name;
}

TEST(Manifests, LabelKeysAreMergedIntoTerms) {
  const PodSpec spec = LastSpec(
      MakePod("p")
          .Labels("rev: 2, tenant: a")
          .Spec("affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                "[{topologyKey: z, labelSelector: {}, matchLabelKeys: [rev, absent], mismatchLabelKeys: [tenant]}]}}"));
  EXPECT_EQ(spec.affinity.at(0).pods.labels.ToString(), "rev=2,tenant!=a");
}

TEST(Manifests, ABudgetThatNoControllerHasSeenGetsAStatus) {
  std::string text = MakeObject("PodDisruptionBudget", "b",
                                "spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}, status: "
                                "{disruptionsAllowed: 0, expectedPods: 0}");
  for (int i = 0; i < 5; ++i) text += MakePod(fmt::format("p{}", i)).Labels("app: web").On("a");
  EXPECT_EQ(Unwrap(Load(text)).snapshot.objects.Find<PodDisruptionBudget>("default/b")->disruptions_allowed, 2);
}

TEST(Manifests, WarnsOfWhatLooksWrong) {
  const auto warnings = [](const std::string& text) { return Unwrap(Load(MakeNode("a") + text)).warnings; };
  EXPECT_THAT(warnings(MakePod("p").Spec("nodeSelecter: {a: b}")),
              ElementsAre(HasSubstr("did you mean \"nodeSelector\"?")));
  EXPECT_THAT(warnings(WorkloadOf("Deployment", "tolerations: []")),
              ElementsAre(HasSubstr("it belongs in the pod's spec")));
  EXPECT_THAT(warnings(MakePod("p").Spec("resources: {example.com/gpu: 1}")),
              ElementsAre(HasSubstr("in requests or limits")));
  EXPECT_THAT(warnings(MakeObject("PodDisruptionBudget", "b", "spec: {selector: {app: web}}")),
              ElementsAre(HasSubstr("in matchLabels")));
  EXPECT_THAT(warnings(MakePod("p").On("gone")), ElementsAre(HasSubstr("such as default/p on gone")));
  EXPECT_THAT(warnings(MakePod("p").Claim("c") + MakePod("q").Claim("d")),
              ElementsAre(HasSubstr("kubectl get pvc -A")));
  EXPECT_THAT(warnings(MakePod("p").Spec("hostname: x, hostPID: true, dnsPolicy: None").Container("args: [], env: []")),
              IsEmpty());
}

TEST(Manifests, WorkloadsOfOneNameEachGetAllTheirPods) {
  const auto workload = [](const char* kind) {
    return MakeObject(
        kind, "x",
        fmt::format(
            "spec: {{replicas: 2, template: {{metadata: {{labels: {{kind: {}}}}}, spec: {{containers: [{{}}]}}}}}}",
            kind));
  };
  EXPECT_THAT(PendingIn(MakeNode("1") + workload("Deployment") + workload("DaemonSet") + workload("StatefulSet")),
              testing::UnorderedElementsAre("x-0", "x-1", "x-2", "x-3", "x-1-1"));
}

TEST(Manifests, WhatIsLeftOutOrMisplacedGetsAWarning) {
  const std::string pod_template =
      "template: {metadata: {labels: {app: w}}, spec: {containers: [{name: main, resources: {requests: {cpu: 9}}}]}}";
  const std::pair<std::string, const char*> cases[] = {
      {MakeObject("CronJob", "c", "spec: {jobTemplate: {}}"), "the pods of CronJob c are left out"},
      {MakeObject("Rollout", "r", "spec: {" + pod_template + "}"), "the pods of Rollout r are left out"},
      {MakePod("p").Metadata("annotations: {helm.sh/hook: test}"), "--no-hooks"},
      {"---\n{kind: Pod, metadata: {name: p, labels: {app: w}}, spec: {nodeName: a, containers: [{name: main}]}}\n" +
           MakeObject("Deployment", "w", "spec: {" + pod_template + "}"),
       "not tried for 1 replica"},
      {MakePod("p").Spec("affinity: {nodeAffinity: {required: {}}}"), "as requiredDuringScheduling"},
      {MakePod("p").Spec("scheduler: volcano"), "as schedulerName"},
      {MakePod("p").Spec("securityContext: {nodeSelector: {a: b}}"), "securityContext.nodeSelector: unknown field"},
      {MakePod("p").Container("env: [{name: A, resources: {}}]"), "it belongs in a container"},
  };
  for (const auto& [text, expected] : cases) {
    EXPECT_THAT(Unwrap(Load(MakeNode("a") + text)).warnings, testing::ElementsAre(testing::HasSubstr(expected)));
  }
  EXPECT_THAT(
      Unwrap(Load(MakeNode("a") + MakePod("p").Metadata("annotations: {helm.sh/hook: 'pre-install,test'}"))).warnings,
      testing::IsEmpty());
}

}  // namespace
}  // namespace stowage::test
