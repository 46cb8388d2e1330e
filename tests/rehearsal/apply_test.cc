// What the API server takes of a release, and in which order Helm gives it.

#include "rehearsed.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kPreHook = "annotations: {helm.sh/hook: pre-upgrade}";

std::string Limit(std::string_view hard) {
  return MakeObject("ResourceQuota", "q", fmt::format("spec: {{hard: {{{}}}}}", hard));
}

std::string ClaimOf(std::string_view name, std::string_view size, std::string_view more = "") {
  return MakeObject("PersistentVolumeClaim", name,
                    fmt::format("spec: {{resources: {{requests: {{storage: {}}}}}, {}}}", size, more));
}

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(Apply, APreHookSeesOnlyTheObjectsThatAreHooksToo) {
  const MakeWorkload hook = MakeWorkload("Job", "migrate").Metadata(kPreHook);
  const std::string urgent = hook.PodSpec("priorityClassName: high").Text();
  Rehearsed cluster(Nodes({{"a1", 4}}));
  EXPECT_EQ(Outcome(cluster.Roll(urgent + MakeObject("PriorityClass", "high", "value: 9"))), "stalls 0/1");
  EXPECT_EQ(Outcome(cluster.Roll(urgent + MakeObject("PriorityClass", "high", "value: 9", kPreHook))), "completes 1/1");

  const CheckResult result = Rehearsed(Nodes({{"a1", 4}}) + Limit("cpu: 500m"))
                                 .Check(hook.Text() + MakeWorkload("Deployment", "web").Text() + Limit("cpu: 4"));
  EXPECT_EQ(Outcome(result.workloads[0]), "stalls 0/1");
  EXPECT_EQ(Outcome(result.workloads[1]), "completes 1/1");
}

TEST(Apply, ALaterQuotaCountsAHooksFinishedPod) {
  const CheckResult result = Rehearsed(Nodes({{"a1", 4}}))
                                 .Check(MakeWorkload("Job", "migrate").Metadata(kPreHook).Text() +
                                        MakeWorkload("Deployment", "web").Replicas(2).Text() + Limit("count/pods: 2"));
  EXPECT_EQ(Outcome(result.workloads[1]), "stalls 1/2");
}

TEST(Apply, APostHookDisplacesWhatItPreempts) {
  Rehearsed cluster(Nodes({{"a1", 1}}) + MakePod("solo", "cpu: 1").On("a1") +
                    MakeObject("PriorityClass", "high", "value: 9"));
  const MakeWorkload hook = MakeWorkload("Job", "smoke").Metadata("annotations: {helm.sh/hook: post-upgrade}");
  EXPECT_THAT(Outcomes(cluster.Check(hook.PodSpec("priorityClassName: high").Text()).displaced),
              ElementsAre("default/solo 0/1"));
}

TEST(Apply, ListsTheObjectsThatAreRefused) {
  Rehearsed cluster(Nodes({{"a1", 1}}) + Limit("requests.storage: 10Gi") +
                    ClaimOf("data", "5Gi", "volumeName: pv, storageClassName: fast") + ClaimOf("unbound", "1Gi"));
  EXPECT_THAT(cluster.Check(ClaimOf("data", "9Gi") + ClaimOf("unbound", "1Gi")).refused, IsEmpty());
  const std::pair<std::string, const char*> cases[] = {
      {ClaimOf("data", "10Gi"), "exceeded quota"},
      {ClaimOf("new", "5Gi"), "exceeded quota"},
      {ClaimOf("data", "8Gi") + ClaimOf("new", "2Gi"), "exceeded quota"},
      {ClaimOf("data", "4Gi"), "cannot shrink"},
      {ClaimOf("data", "5Gi", "storageClassName: slow"), "storageClassName"},
      {ClaimOf("unbound", "2Gi"), "only a bound claim"},
      {MakeObject("Ingress", "web", "apiVersion: extensions/v1beta1"), "no longer has Ingress"},
  };
  for (const auto& [release, reason] : cases) {
    SCOPED_TRACE(release);
    const CheckResult result = cluster.Check(release);
    ASSERT_EQ(result.refused.size(), 1);
    EXPECT_THAT(result.refused[0].reason, HasSubstr(reason));
  }
}

TEST(Apply, AWorkloadThatTheServerRefusesStalls) {
  const auto space = [](std::string_view name) { return MakeObject("Namespace", name, "spec: {}", "uid: u"); };
  const auto solo = [](std::string_view more) {
    return MakeObject("Pod", "solo", fmt::format("spec: {{containers: [{{name: c}}], {}}}", more));
  };
  Rehearsed cluster(Nodes({{"a1", 4}}) + space("default") + space("kube-system") + solo("nodeName: a1"));
  const MakeWorkload web("Deployment", "web");
  const std::string elsewhere = web.Metadata("namespace: shop").Text();
  const std::pair<std::string, const char*> cases[] = {
      {Replaced(web.Text(), "selector: {matchLabels: {app: web}}, ", ""), "spec.selector is required"},
      {Replaced(web.Text(), "kind:", "apiVersion: extensions/v1beta1, kind:"), "write apiVersion: apps/v1"},
      {Replaced(MakeWorkload("Job", "etl").Text(), "restartPolicy: Never, ", ""), "Never or OnFailure"},
      {web.PodSpec("restartPolicy: Never").Text(), "must be Always"},
      {solo("nodeSelector: {disk: ssd}"), "nodeSelector cannot be changed"},
      {elsewhere, "no namespace shop"},
  };
  for (const auto& [release, reason] : cases) {
    SCOPED_TRACE(release);
    const RolloutVerdict verdict = cluster.Roll(release);
    EXPECT_EQ(Outcome(verdict), "stalls 0/1");
    EXPECT_THAT(verdict.reason, HasSubstr(reason));
  }
  EXPECT_EQ(Outcome(cluster.Roll(solo(""))), "completes 1/1");
  EXPECT_EQ(Outcome(cluster.Roll(elsewhere + space("shop"))), "completes 1/1");
  EXPECT_EQ(Outcome(Rehearsed(Nodes({{"a1", 4}}) + space("other")).Roll(elsewhere)), "completes 1/1");
}

}  // namespace
}  // namespace stowage::test
