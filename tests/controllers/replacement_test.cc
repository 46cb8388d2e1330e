#include "controllers/replacement.h"

#include "controllers/what_if.h"
#include "explain/explanation.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A stored workload called "app". Its one container is called "main".
std::string Owner(std::string_view kind, std::string_view spec = "", std::string_view pod_spec = "",
                  std::string_view cpu = "1", std::string_view status = "", std::string_view metadata = "uid: app") {
  return MakeObject(
      kind, "app",
      fmt::format("status: {{{}}}, spec: {{template: {{metadata: {{labels: {{app: app}}}}, spec: {{containers: "
                  "[{{name: main, image: hub/app:1, resources: {{requests: {{cpu: {}}}}}}}], {}}}}}, {}}}",
                  status, cpu, pod_spec, spec),
      metadata);
}

// Its stored pod "app-0", on node a.
std::string PodOf(std::string_view kind, std::string_view spec = "", std::string_view cpu = "1",
                  std::string_view metadata = "", std::string_view more_containers = "") {
  return MakeObject(
      "Pod", "app-0",
      fmt::format("spec: {{nodeName: a, containers: [{{name: main, image: hub/app:1, resources: "
                  "{{requests: {{cpu: {}}}}}}}, {}], {}}}",
                  cpu, more_containers, spec),
      fmt::format("uid: pod, ownerReferences: [{{kind: {}, name: app, controller: true}}], {}", kind, metadata));
}

tl::expected<Replacement, NoReplacement> Replace(const std::string& text, int32_t planned = 0) {
  const Snapshot snapshot = Unwrap(Load(text)).snapshot;
  const Schema schema = DefaultSchema();
  return ReplacementModel(snapshot.objects, schema).For(snapshot.pods.front(), planned);
}

std::string Revision(std::string_view name, std::string_view cpu) {
  return MakeObject("ControllerRevision", name,
                    fmt::format("data: {{spec: {{template: {{spec: {{containers: [{{name: main, resources: "
                                "{{requests: {{cpu: {}}}}}}}]}}}}}}}}",
                                cpu),
                    "uid: r, ownerReferences: [{kind: StatefulSet, name: app, controller: true}]");
}

TEST(Replacement, AsksForWhatItsTemplateDoes) {
  const std::string old_pod = PodOf("StatefulSet", "", "1", "labels: {controller-revision-hash: app-old}");
  const char* mid_update = "currentRevision: app-old, updateRevision: app-new";
  const char* partition = "updateStrategy: {rollingUpdate: {partition: 1}}";
  const struct {
    const char* name;
    std::string text;
    int64_t millicores;
    bool guessed = false;
  } cases[] = {
      {"shrunk in place", PodOf("ReplicaSet") + Owner("ReplicaSet", "", "", "6"), 6000},
      {"grown in place", PodOf("ReplicaSet", "", "3", "generation: 2") + Owner("ReplicaSet"), 1000},
      {"OnDelete", old_pod + Owner("StatefulSet", "updateStrategy: {type: OnDelete}", "", "8", mid_update), 8000},
      {"below the partition", old_pod + Owner("StatefulSet", partition, "", "8", mid_update) + Revision("app-old", "2"),
       2000},
      {"its revision is not in the input", old_pod + Owner("StatefulSet", partition, "", "8", mid_update), 1000, true},
      {"a sidecar",
       PodOf("ReplicaSet", "", "1", "", "{name: proxy, resources: {requests: {cpu: 100m}}}") + Owner("ReplicaSet"),
       1100},
      {"a webhook lowered it", PodOf("Job", "", "500m", "annotations: {vpaUpdates: x}") + Owner("Job"), 500},
      {"a webhook raised it", PodOf("ReplicaSet", "", "3", "generation: 1") + Owner("ReplicaSet"), 3000},
      {"a webhook or a new template", PodOf("ReplicaSet", "", "500m", "generation: 1") + Owner("ReplicaSet"), 1000},
      {"no owner in the input", PodOf("ReplicaSet", "", "3"), 3000, true},
      {"a custom owner", PodOf("CloneSet", "", "3"), 3000, true},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const auto replacement = Replace(c.text);
    ASSERT_TRUE(replacement) << replacement.error().reason;
    EXPECT_EQ(PodRequests(*replacement->pod.spec).Amount(kCpu), c.millicores);
    EXPECT_EQ(replacement->guessed, c.guessed);
    EXPECT_EQ(replacement->pod.meta.name, "app-0");
    EXPECT_THAT(replacement->pod.node_name, IsEmpty());
  }
}

TEST(Replacement, KeepsWhatWebhooksAdded) {
  const auto affinity = [](std::string_view expressions) {
    return fmt::format(
        "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: "
        "{{nodeSelectorTerms: [{{matchExpressions: [{}]}}]}}}}}}",
        expressions);
  };
  const std::string added =
      "schedulerName: other, priorityClassName: gold, priority: 7, nodeSelector: {pool: x, disk: hdd}, "
      "tolerations: [{key: spot, operator: Exists}], "
      "volumes: [{name: v, persistentVolumeClaim: {claimName: certs}}], " +
      affinity("{key: a, operator: Exists}, {key: b, operator: Exists}");
  const std::string own = "nodeSelector: {disk: ssd}, " + affinity("{key: a, operator: Exists}");
  const PodSpec spec = *Replace(PodOf("ReplicaSet", added) + Owner("ReplicaSet", "", own)).value().pod.spec;
  EXPECT_EQ(spec.scheduler_name, "other");
  EXPECT_EQ(spec.priority, 7);
  EXPECT_EQ(spec.node_constraints->selector, Selector::Of({{"disk", "ssd"}, {"pool", "x"}}));
  EXPECT_EQ(spec.node_constraints->required->at(0).labels.size(), 2);
  EXPECT_TRUE(Tolerates(*spec.tolerations, {.key = "spot"}));
  EXPECT_THAT(spec.claims, ElementsAre("certs"));
}

TEST(Replacement, SaysWhyThereIsNone) {
  using Kind = NoReplacement::Kind;
  const auto policy = [](std::string_view rule) { return fmt::format("podFailurePolicy: {{rules: [{{{}}}]}}", rule); };
  const std::string job = PodOf("Job");
  const std::string replica = PodOf("ReplicaSet");
  const struct {
    std::string text;
    Kind kind;
    const char* reason;
    int32_t planned = 0;
  } cases[] = {
      {MakePod("bare").On("a"), Kind::kNoController, "no controller"},
      {MakePod("done").OwnedBy("Job", "app").Status("phase: Succeeded"), Kind::kFinished, "finished"},
      {replica + Owner("ReplicaSet", "", "nodeName: a"), Kind::kNamesNode, "nodeName"},
      {replica + Owner("ReplicaSet", "replicas: 0"), Kind::kNotWanted, "scaled to zero"},
      {replica + Owner("ReplicaSet", "", "", "1", "", "uid: u, deletionTimestamp: 2025-01-01T00:00:00Z"),
       Kind::kNotWanted, "being deleted"},
      {PodOf("StatefulSet") + Owner("StatefulSet", "replicas: 2, ordinals: {start: 1}"), Kind::kNotWanted,
       "scaled down"},
      {job + Owner("Job", "suspend: true"), Kind::kNotWanted, "suspended"},
      {job + Owner("Job", "", "", "1", "conditions: [{type: Failed, status: 'True'}]"), Kind::kNotWanted, "finished"},
      {job + Owner("Job", "backoffLimit: 0"), Kind::kFailsJob, "backoffLimit is 0"},
      {job + Owner("Job", "", "", "1", "failed: 6"), Kind::kFailsJob, "backoffLimit is 6"},
      {job + Owner("Job", "backoffLimit: 2"), Kind::kFailsJob, "failure 3", 2},
      {job + Owner("Job", "backoffLimitPerIndex: 0"), Kind::kFailsJob, "backoffLimitPerIndex"},
      {job + Owner("Job", policy("action: FailJob, onExitCodes: {operator: NotIn, values: [1]}")), Kind::kFailsJob,
       "FailJob"},
      {replica + Owner("ReplicaSet") + MakeObject("LimitRange", "l", "spec: {limits: [{type: Pod, min: {cpu: 2}}]}"),
       Kind::kRefused, "min is 2"},
      {replica + Owner("ReplicaSet") +
           MakeObject("ResourceQuota", "q", "spec: {hard: {pods: 1}}, status: {used: {pods: 2}}"),
       Kind::kRefused, "exceeded quota default/q"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.reason);
    const auto replacement = Replace(c.text, c.planned);
    ASSERT_FALSE(replacement);
    EXPECT_EQ(replacement.error().kind, c.kind);
    EXPECT_THAT(replacement.error().reason, HasSubstr(c.reason));
  }
  EXPECT_TRUE(Replace(job + Owner("Job", "backoffLimit: 2"), 1));
  const std::string excused = policy("action: Ignore, onPodConditions: [{type: DisruptionTarget}]");
  EXPECT_TRUE(Replace(job + Owner("Job", "backoffLimit: 0, " + excused)).value().waits_for_old_pod);
}

TEST(Replacement, LeavesTheNextOneLessOfAQuota) {
  Snapshot snapshot = Unwrap(Load(PodOf("ReplicaSet") + Owner("ReplicaSet", "", "", "2") +
                                  MakeObject("ResourceQuota", "q", "spec: {hard: {cpu: 3}}, status: {used: {cpu: 2}}")))
                          .snapshot;
  const Schema schema = DefaultSchema();
  const ReplacementModel model(snapshot.objects, schema);
  const Replacement first = model.For(snapshot.pods.front()).value();
  for (const Object& object : first.objects) snapshot.objects.Set(object);
  const auto second = model.For(snapshot.pods.front());
  ASSERT_FALSE(second);
  EXPECT_THAT(second.error().reason, HasSubstr("exceeded quota default/q"));
}

// A pod whose ephemeral volume is in zone a, with node b in another.
std::string WithEphemeralVolume(std::string_view binding_mode) {
  const char* volumes = "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: disk}}}}]";
  return PodOf("ReplicaSet", volumes) + Owner("ReplicaSet", "", volumes) + MakeNode("a").Zone("a").Taint("out") +
         MakeNode("b").Zone("b") +
         MakeObject("StorageClass", "disk", fmt::format("provisioner: csi, volumeBindingMode: {}", binding_mode)) +
         MakeObject("PersistentVolumeClaim", "app-0-tmp", "spec: {storageClassName: disk, volumeName: pv}",
                    "uid: c, annotations: {pv.kubernetes.io/bind-completed: 'yes'}") +
         MakeObject("PersistentVolume", "pv",
                    "spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: "
                    "[{key: topology.kubernetes.io/zone, operator: In, values: [a]}]}]}}}",
                    "uid: v");
}

TEST(Replacement, GetsNewEphemeralVolumesForEveryCaller) {
  const std::string text = WithEphemeralVolume("WaitForFirstConsumer");
  TestCluster cluster(text);
  EXPECT_EQ(cluster.NamesOf(Explain(cluster.scheduler(), cluster.PodNamed("app-0")).diagnosis.feasible), Names{"b"});

  Snapshot snapshot = Unwrap(Load(text)).snapshot;
  Unwrap(ApplyWhatIf({.drain = {"a"}}, DefaultSchema(), snapshot));
  const auto engine = Unwrap(Engine::Make(std::move(snapshot), Unwrap(ConfigOf(""))));
  EXPECT_EQ(SchedulePending(engine->scheduler()).placements.size(), 1);

  EXPECT_FALSE(Replace(text).value().unknown_landing);
  EXPECT_TRUE(Replace(WithEphemeralVolume("Immediate")).value().unknown_landing);
}

TEST(Replacement, IsWhatExplainAndDrainJudge) {
  const std::string nodes = MakeNode("a") + MakeNode("b");
  TestCluster grown(nodes + PodOf("StatefulSet") + Owner("StatefulSet", "", "", "8"));
  EXPECT_TRUE(Explain(grown.scheduler(), grown.PodNamed("app-0")).diagnosis.feasible.None());

  const std::string failing = nodes + PodOf("Job") + Owner("Job", "backoffLimit: 0");
  TestCluster job(failing);
  EXPECT_THAT(Explain(job.scheduler(), job.PodNamed("app-0")).not_replaced.value_or(""), HasSubstr("backoffLimit"));
  Snapshot snapshot = Unwrap(Load(failing)).snapshot;
  EXPECT_EQ(Unwrap(ApplyWhatIf({.drain = {"a"}}, DefaultSchema(), snapshot)).unreplaced.size(), 1);
  EXPECT_THAT(snapshot.pods, IsEmpty());
}

TEST(Replacement, CannotTakeAVolumeThatANeighbourHolds) {
  const auto why = [](std::string_view mode, const std::string& more, std::string_view phase = "Running") {
    const Snapshot snapshot =
        Unwrap(Load(MakePod("one").Claim("data").On("a") +
                    MakePod("two").Claim("data").On("a").Status(fmt::format("phase: {}", phase)) +
                    MakeObject("PersistentVolumeClaim", "data", "spec: {volumeName: pv}") +
                    MakeObject("PersistentVolume", "pv",
                               fmt::format("spec: {{accessModes: [{}], csi: {{driver: disk}}}}", mode)) +
                    more))
            .snapshot;
    const std::vector<const Pod*> both = {&snapshot.pods[0], &snapshot.pods[1]};
    return WhyVolumeCannotFollow(snapshot.pods[0], both, snapshot.objects).value_or("");
  };
  EXPECT_THAT(why("ReadWriteOnce", ""), HasSubstr("default/two"));
  EXPECT_THAT(why("ReadWriteMany", ""), IsEmpty());
  EXPECT_THAT(why("ReadWriteOnce", "", "Succeeded"), IsEmpty());
  EXPECT_THAT(why("ReadWriteOnce", MakeObject("CSIDriver", "disk", "spec: {attachRequired: false}")), IsEmpty());
}

TEST(Manifests, AVolumeThatIsAppliedAgainStaysBound) {
  const std::string volume = "spec: {storageClassName: manual, capacity: {storage: 1Gi}";
  const Snapshot snapshot =
      Unwrap(
          Load(MakeObject("PersistentVolume", "pv",
                          volume + ", claimRef: {namespace: default, name: old}}, status: {phase: Bound}", "uid: v") +
               MakeObject("PersistentVolume", "pv", volume + "}") +
               MakeObject("PersistentVolumeClaim", "new", "spec: {storageClassName: manual}")))
          .snapshot;
  EXPECT_FALSE(snapshot.objects.Find<PersistentVolumeClaim>("default/new")->IsBound());
}

}  // namespace
}  // namespace stowage::test
