// Plans for pods whose replacements differ from them, or would never come.

#include <gmock/gmock.h>

#include "rebalance/scenario.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

const std::string kOffTaints = Running("RemovePodsViolatingNodeTaints", "");
const std::string kTooOld = Running("PodLifeTime", "maxPodLifeTimeSeconds: 60");

std::string TaintedAndFree() { return TenCores("a").Taint("retiring").Zone("z1") + TenCores("b").Zone("z2"); }

MakePod OldPod(std::string_view name, std::string_view kind, std::string_view node = "a") {
  const std::string_view app = name.substr(0, name.find('-'));
  return MakePod(name, "cpu: 1")
      .On(node)
      .OwnedBy(kind, app)
      .Labels(fmt::format("app: {}", app))
      .Metadata("creationTimestamp: '2025-01-01T00:00:00Z'");
}

std::string DiskIn(std::string_view zone, std::string_view claim, std::string_view mode) {
  return MakeObject("StorageClass", "disk", "provisioner: disk.example.com, volumeBindingMode: WaitForFirstConsumer") +
         MakeObject("PersistentVolume", "volume",
                    fmt::format("spec: {{accessModes: [{}], capacity: {{storage: 1Gi}}, storageClassName: disk, csi: "
                                "{{driver: disk.example.com, volumeHandle: h}}, claimRef: {{namespace: default, name: "
                                "{}}}, nodeAffinity: {{required: {{nodeSelectorTerms: [{{matchExpressions: [{{key: "
                                "topology.kubernetes.io/zone, operator: In, values: [{}]}}]}}]}}}}}}",
                                mode, claim, zone)) +
         MakeObject("PersistentVolumeClaim", claim,
                    fmt::format("spec: {{accessModes: [{}], storageClassName: disk, volumeName: volume}}", mode));
}

TEST(Replacement, IsAsLargeAsItsTemplateSays) {
  for (const char* kind : {"ReplicaSet", "StatefulSet"}) {
    SCOPED_TRACE(kind);
    const std::string cluster = TaintedAndFree() + OldPod("web-0", kind);
    const Plan too_large = PlanFor(cluster + Owner(kind, "web", "cpu: 12"), kOffTaints);
    EXPECT_THAT(too_large.moves, IsEmpty());
    EXPECT_THAT(WhyKept(too_large, "web-0"), HasSubstr("Insufficient cpu"));
    const Plan fits = PlanFor(cluster + Owner(kind, "web", "cpu: 8"), kOffTaints);
    EXPECT_THAT(MovesOf(fits), ElementsAre("web-0>b"));
    EXPECT_THAT(fits.notes, IsEmpty());
  }
}

TEST(Replacement, TakesQuotaThatTheNextCannotHave) {
  const Plan plan = PlanFor(TaintedAndFree() + OldPod("web-0", "ReplicaSet") + Owner("ReplicaSet", "web", "cpu: 2") +
                                OldPod("api-0", "ReplicaSet") + Owner("ReplicaSet", "api", "cpu: 2") +
                                MakeObject("ResourceQuota", "q", "spec: {hard: {cpu: 3}}, status: {used: {cpu: 2}}"),
                            kOffTaints);
  ASSERT_THAT(plan.moves, SizeIs(1));
  EXPECT_THAT(WhyKept(plan, plan.moves[0].pod == "default/web-0" ? "api-0" : "web-0"), HasSubstr("exceeded quota"));
}

TEST(Replacement, IsACopyWithOneNoteWhereTheOwnerIsMissing) {
  const Plan plan =
      PlanFor(TaintedAndFree() + OldPod("web-0", "ReplicaSet") + OldPod("db-0", "StatefulSet"), kOffTaints);
  EXPECT_THAT(plan.moves, SizeIs(2));
  EXPECT_THAT(plan.notes, ElementsAre(HasSubstr("copies")));
}

TEST(Replacement, IsWhatTheTargetIsJudgedBy) {
  const std::string cluster = TenCores("a") + TenCores("b") + Ballast(70, "a") + OldPod("web-0", "ReplicaSet");
  const std::string policy = Running("LowNodeUtilization", kCpuBand);
  EXPECT_THAT(MovesOf(PlanFor(cluster + Owner("ReplicaSet", "web", "cpu: 7"), policy)), ElementsAre("web-0>b"));
  EXPECT_THAT(WhyKept(PlanFor(cluster + Owner("ReplicaSet", "web", "cpu: 8"), policy), "web-0"),
              HasSubstr("would reach 80% cpu"));
}

TEST(Replacement, IsWhatTaintsAreJudgedBy) {
  const std::string cluster = TenCores("a").Taint("retiring") + TenCores("b").Taint("spot", "PreferNoSchedule") +
                              OldPod("web-0", "StatefulSet");
  const std::string policy = Running("RemovePodsViolatingNodeTaints", "includePreferNoSchedule: true");
  EXPECT_THAT(WhyKept(PlanFor(cluster + Owner("StatefulSet", "web", "cpu: 1"), policy), "web-0"),
              HasSubstr("has the taint spot"));
  const std::string tolerant = Owner("StatefulSet", "web", "cpu: 1", "tolerations: [{key: spot, operator: Exists}]");
  EXPECT_THAT(MovesOf(PlanFor(cluster + tolerant, policy)), ElementsAre("web-0>b"));
}

TEST(Replacement, GetsANewEphemeralVolume) {
  const std::string volumes =
      "volumes: [{name: tmp, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], "
      "storageClassName: disk, resources: {requests: {storage: 1Gi}}}}}}]";
  const std::string cluster =
      TaintedAndFree() + DiskIn("z1", "web-0-tmp", "ReadWriteOnce") + OldPod("web-0", "ReplicaSet").Spec(volumes);
  EXPECT_THAT(MovesOf(PlanFor(cluster, kOffTaints)), ElementsAre("web-0>b"));
  EXPECT_THAT(MovesOf(PlanFor(cluster + Owner("ReplicaSet", "web", "cpu: 1", volumes), kOffTaints)),
              ElementsAre("web-0>b"));
}

TEST(Replacement, GoesToTheNodeThatItsTemplateNames) {
  const std::string pod = TenCores("b") + OldPod("web-0", "ReplicaSet");
  const std::string named = Owner("ReplicaSet", "web", "cpu: 1", "nodeName: a");
  EXPECT_THAT(WhyKept(PlanFor(TenCores("a").Taint("retiring") + pod + named, kOffTaints), "web-0"),
              HasSubstr("nodeName: a"));
  EXPECT_THAT(MovesOf(PlanFor(TenCores("a") + pod + named, kTooOld)), ElementsAre("web-0>a"));
  // The kubelet would refuse it while the old pod terminates.
  EXPECT_THAT(PlanFor(TenCores("a") + Ballast(85, "a") + pod + named, kTooOld).moves, IsEmpty());
  EXPECT_THAT(PlanFor(TenCores("a") + pod + Owner("ReplicaSet", "web", "cpu: 11", "nodeName: a"), kTooOld).moves,
              IsEmpty());
}

TEST(Replacement, OfAJobsPodCountsAgainstItsBackoffLimit) {
  const std::string pods = TaintedAndFree() + OldPod("etl-0", "Job") + OldPod("etl-1", "Job") + OldPod("etl-2", "Job");
  for (const std::string& policy : {kOffTaints, kTooOld}) {
    for (const size_t limit : {0, 2}) {
      const std::string job =
          Owner("Job", "etl", "cpu: 1", "restartPolicy: Never", fmt::format("parallelism: 3, backoffLimit: {}", limit));
      const Plan plan = PlanFor(pods + job, policy);
      EXPECT_THAT(plan.moves, SizeIs(limit));
      EXPECT_THAT(WhyKept(plan, "etl-2"), HasSubstr("backoffLimit"));
    }
  }
}

TEST(Replacement, CannotTakeAVolumeThatAnotherPodHolds) {
  const std::string pods = OldPod("web-0", "ReplicaSet").Claim("data") + Ballast(10, "a").Claim("data");
  const auto disk = [](std::string_view mode) { return DiskIn("z1, z2", "data", mode); };
  EXPECT_THAT(WhyKept(PlanFor(TaintedAndFree() + pods + disk("ReadWriteOnce"), kOffTaints), "web-0"),
              HasSubstr("ReadWriteOnce"));
  EXPECT_THAT(MovesOf(PlanFor(TaintedAndFree() + pods + disk("ReadWriteMany"), kOffTaints)), ElementsAre("web-0>b"));

  // A removal goes ahead only if the replacement is sure to come back.
  const std::string cluster = TenCores("a").Zone("z1") + TenCores("b").Zone("z2") + pods + disk("ReadWriteOnce");
  EXPECT_THAT(PlanFor(cluster, kTooOld).moves, IsEmpty());
  EXPECT_THAT(MovesOf(PlanFor(cluster, kTooOld, PlanMode::kSteered)), ElementsAre("web-0>a"));
  EXPECT_THAT(MovesOf(PlanFor(cluster + Ballast(95, "b"), kTooOld)), ElementsAre("web-0>a"));
}

TEST(Replacement, IsNotNeededForAFinishedPod) {
  const std::string cluster = TaintedAndFree() + OldPod("etl-0", "Job").Status("phase: Failed") +
                              Owner("Job", "etl", "cpu: 1", "restartPolicy: Never", "backoffLimit: 0");
  EXPECT_THAT(MovesOf(PlanFor(cluster, Running("RemoveFailedPods", ""))), ElementsAre("etl-0"));
}

TEST(AutoscalerAnnotations, KeepAPodInVerifiedPlansOnly) {
  const struct {
    std::string_view key, value;
    bool keeps;
  } cases[] = {
      {kDoNotDisruptAnnotation, "true", true}, {kDoNotDisruptAnnotation, "false", false},
      {kDoNotDisruptAnnotation, "2h", true},   {kDoNotDisruptAnnotation, "30m", false},
      {kSafeToEvictAnnotation, "false", true}, {kSafeToEvictAnnotation, "true", false},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(fmt::format("{}: {}", c.key, c.value));
    const std::string cluster =
        TaintedAndFree() + OldPod("web-0", "ReplicaSet")
                               .Metadata(fmt::format("annotations: {{{}: '{}'}}", c.key, c.value))
                               .Status("startTime: '2025-05-31T23:00:00Z'");
    for (const std::string& policy : {kOffTaints, kTooOld}) {
      EXPECT_THAT(WhyKept(PlanFor(cluster, policy), "web-0"), HasSubstr(c.keeps ? c.key : "not listed"));
      EXPECT_THAT(PlanFor(cluster, policy, PlanMode::kUnverified).moves, SizeIs(1));
    }
  }
}

}  // namespace
}  // namespace stowage::test
