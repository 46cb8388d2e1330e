#include "support/test_cluster.h"

namespace stowage::test {
namespace {

constexpr std::string_view kNewerToleration = "tolerations: [{key: tier, operator: Near, value: '1'}]";

TEST(StoredObjects, ABoundPodThatCannotBeReadHoldsItsRoomAndAPendingOneIsSkipped) {
  const std::string text = MakeNode("n") +
                           MakePod("bound", "cpu: 3").Metadata("uid: a").Spec(kNewerToleration).On("n") +
                           MakePod("pending").Metadata("uid: b").Spec(kNewerToleration) + MakePod("large", "cpu: 2") +
                           MakePod("small", "cpu: 1");
  EXPECT_THAT(Unwrap(Load(text)).warnings,
              testing::ElementsAre(testing::HasSubstr("Pod default/bound: spec.tolerations[0].operator"),
                                   testing::EndsWith("The pod is skipped")));
  TestCluster cluster(text);
  EXPECT_THAT(cluster.scheduler().WhySkipped(cluster.cluster().ClassOf(cluster.PodNamed("pending"))),
              testing::Optional(testing::StartsWith("it cannot be read: spec.tolerations[0].operator: unknown value")));
  EXPECT_EQ(cluster.Schedule(), (std::map<std::string, std::string>{{"small", "n"}}));
}

TEST(StoredObjects, GetAWarningForWhatRefusesAManifest) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"LimitRange", "spec: {limits: [{type: Container, min: {cpu: '-1'}}]}"},
      {"StatefulSet", "spec: {template: {spec: {containers: [{resources: {requests: {storage: 1Gi}}}]}}}"},
      {"PodDisruptionBudget", "spec: {selector: {matchExpressions: [{key: a, operator: Equals, values: [b]}]}}"},
      {"Node", "spec: {taints: [{key: a, effect: Sometimes}]}"},
      {"Device", "spec: {devices: [{minor: first}]}"},
  };
  for (const auto& [kind, body] : cases) {
    EXPECT_THAT(ErrorOf(Load(MakeObject(kind, "odd", body))), testing::HasSubstr("odd: spec.")) << kind;
    EXPECT_THAT(Unwrap(Load(MakeObject(kind, "odd", body, "uid: u"))).warnings,
                testing::Contains(testing::HasSubstr("odd: spec.")));
  }
}

TEST(StoredObjects, AreRefusedIfNoServerCouldHaveSentThem) {
  EXPECT_THAT(
      ErrorOf(Load(MakeNode("n") + MakePod("p", "cpu: lots").Metadata("uid: u").Spec(kNewerToleration).On("n"))),
      testing::HasSubstr("is not a quantity"));
  EXPECT_THAT(ErrorOf(Load(MakeObject("Pod", "cut", "spec: {}", "uid: u"))),
              testing::HasSubstr("containers: is missing"));
}

TEST(StoredObjects, ManyFaultsAreCounted) {
  std::string text;
  for (int i = 0; i < 25; ++i) text += MakePod(fmt::format("p{}", i)).Metadata("uid: u").Spec(kNewerToleration);
  EXPECT_THAT(Unwrap(Load(text)).warnings, testing::Contains("15 more objects could be read only in part"));
}

TEST(StoredObjects, AVolumeThatAClaimTemplateReplacesNeedsNoClaimName) {
  const LoadedSnapshot loaded = Unwrap(Load(MakeObject("StatefulSet", "db", R"(spec: {
      volumeClaimTemplates: [{metadata: {name: data}}],
      template: {spec: {containers: [{}], volumes: [{name: data, persistentVolumeClaim: {claimName: ''}}]}}})")));
  EXPECT_EQ(loaded.snapshot.pods.at(0).spec->claims, Names{"data-db-0"});
}

}  // namespace
}  // namespace stowage::test
