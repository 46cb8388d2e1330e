#include "controllers/admission.h"

#include "controllers/quota.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

// Why the last pod would be refused, with the others charged. Empty if it would not.
std::string RefusalOfLast(const std::string& text) {
  const Snapshot snapshot = Unwrap(Load(text)).snapshot;
  const Pod& last = snapshot.pods.back();
  Quotas quotas(snapshot.objects, last.meta.ns);
  for (const Pod& pod : snapshot.pods) {
    if (&pod != &last) quotas.Add(quotas.ChargeOf(*pod.spec, !pod.IsFinished()));
  }
  return Admission(snapshot).WhyRefused(last).value_or(quotas.WhyRefused(quotas.ChargeOf(*last.spec)).value_or(""));
}

TEST(Admission, RefusesWhatTheServerWould) {
  const auto range = [](std::string_view limit) {
    return MakeObject("LimitRange", "l", fmt::format("spec: {{limits: [{{{}}}]}}", limit));
  };
  const auto quota = [](std::string_view spec) {
    return MakeObject("ResourceQuota", "q", fmt::format("spec: {{{}}}", spec));
  };
  const std::string pod = MakePod("new", "cpu: 1");
  const std::string done = MakePod("done", "cpu: 1").Status("phase: Succeeded");
  const struct {
    const char* name;
    std::string text;
    const char* refusal;
  } cases[] = {
      {"min needs a request", range("type: Pod, min: {memory: 1Mi}") + pod, "has no memory request"},
      {"max needs a limit", range("type: Pod, max: {cpu: 9}") + pod, "has no cpu limit"},
      {"a container's max is its default limit", range("type: Container, max: {cpu: 9}") + pod, ""},
      {"a ratio needs both", range("type: Container, maxLimitRequestRatio: {cpu: 9}") + pod, "maxLimitRequestRatio"},
      {"a Pending pod is charged", quota("hard: {cpu: 1}") + MakePod("old", "cpu: 1") + pod, "cpu is at 1 of 1"},
      {"a finished one is not", quota("hard: {cpu: 1, pods: 1}") + done + pod, ""},
      {"but it is an object", quota("hard: {count/pods: 1}") + done + pod, "count/pods"},
      {"memory must be given", quota("hard: {memory: 1Gi}") + pod, "must specify memory"},
      {"other resources need not", quota("hard: {requests.ephemeral-storage: 0, requests.a.io/gpu: 0}") + pod, ""},
      {"an extended resource", quota("hard: {requests.a.io/gpu: 0}") + MakePod("new", "a.io/gpu: 1"),
       "requests.a.io/gpu"},
      {"Terminating", quota("hard: {pods: 0}, scopes: [Terminating]") + MakePod("new").Spec("activeDeadlineSeconds: 9"),
       "pods"},
      {"all scopes must match", quota("hard: {pods: 0}, scopes: [NotTerminating, BestEffort]") + pod, ""},
      {"the default class is a class",
       quota("hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: "
             "[usual]}]}") +
           MakeObject("PriorityClass", "usual", "value: 1, globalDefault: true") + pod,
       "pods"},
      {"another namespace", quota("hard: {pods: 0}") + MakePod("other/new"), ""},
      {"the namespace's node selector",
       MakeObject("Namespace", "default", "spec: {}",
                  "annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=a}") +
           MakePod("new").Spec("nodeSelector: {pool: b}"),
       "conflicts with pool=a"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.name);
    const std::string refusal = RefusalOfLast(c.text);
    EXPECT_THAT(refusal, testing::HasSubstr(c.refusal));
    EXPECT_EQ(refusal.empty(), *c.refusal == '\0') << refusal;
  }
}

TEST(TemplateDigest, SeesEveryChangeButHowItIsSpelt) {
  const auto digest_of = [](std::string_view container, std::string_view pod = "") {
    const std::string body =
        fmt::format("spec: {{template: {{spec: {{containers: [{{name: c, {}}}], {}}}}}}}", container, pod);
    return DecodeAll(MakeObject("Deployment", "web", body)).at(0).As<Workload>()->digest;
  };
  EXPECT_EQ(digest_of("image: a"),
            digest_of("imagePullPolicy: Always, image: a, resources: {}, args: []", "dnsPolicy: ClusterFirst"));
  EXPECT_EQ(digest_of("image: 'r:5000/a:1'"), digest_of("image: 'r:5000/a:1', imagePullPolicy: IfNotPresent"));
  EXPECT_EQ(digest_of("resources: {limits: {cpu: 0.5, memory: 1Gi}}"),
            digest_of("resources: {limits: {memory: 1024Mi, cpu: 500m}}"));
  EXPECT_EQ(digest_of("", "volumes: [{secret: {defaultMode: 0400}}]"),
            digest_of("", "volumes: [{secret: {defaultMode: 256}}]"));
  EXPECT_EQ(digest_of("", "serviceAccountName: s"), digest_of("", "serviceAccountName: s, serviceAccount: s"));
  EXPECT_NE(digest_of("image: a"), digest_of("image: a, imagePullPolicy: IfNotPresent"));
  EXPECT_NE(digest_of("args: [a, b]"), digest_of("args: [b, a]"));
  EXPECT_NE(digest_of("env: [{name: A, value: '1'}]"), digest_of("env: [{name: A, value: '2'}]"));
  EXPECT_NE(digest_of(""), digest_of("securityContext: {runAsUser: 0}"));
  // Snapshots store digests, so the value must never change.
  EXPECT_EQ(digest_of("image: a").hash, 18127077854960846707U);
}

}  // namespace
}  // namespace stowage::test
