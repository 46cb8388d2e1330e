#include "support/test_cluster.h"

namespace stowage::test {
namespace {

// Nodes a1 and a2 are in zone a, b1 in zone b, and x in none. Two web pods run on a1.
std::string Zones() {
  return MakeNode("a1").Zone("a") + MakeNode("a2").Zone("a") + MakeNode("b1").Zone("b").Labels("disk: hdd") +
         MakeNode("x") + MakePod("w1").Labels("app: web").On("a1") + MakePod("w2").Labels("app: web").On("a1");
}

std::string SpreadByZone(std::string_view fields) {
  return fmt::format(
      "topologySpreadConstraints: [{{topologyKey: {}, labelSelector: {{matchLabels: {{app: web}}}}, {}}}]", kZoneLabel,
      fields);
}

std::string Term(std::string_view group, std::string_view app, std::string_view key = kZoneLabel,
                 std::string_view more = "") {
  return fmt::format(
      "affinity: {{{}: {{requiredDuringSchedulingIgnoredDuringExecution: "
      "[{{topologyKey: {}, labelSelector: {{matchLabels: {{app: {}}}}}, {}}}]}}}}",
      group, key, app, more);
}

TEST(PodTopologySpread, HoldsTheSkew) {
  const std::string hard = "whenUnsatisfiable: DoNotSchedule, ";
  const std::string off_b =
      ", affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
      "[{matchExpressions: [{key: disk, operator: DoesNotExist}]}]}}}";
  const std::pair<std::string, Names> cases[] = {
      {SpreadByZone(hard + "maxSkew: 2"), {"b1"}},
      {SpreadByZone(hard + "maxSkew: 3"), {"a1", "a2", "b1"}},
      {SpreadByZone(hard + "maxSkew: 1") + off_b, {"a1", "a2"}},
      {SpreadByZone(hard + "maxSkew: 1, nodeAffinityPolicy: Ignore") + off_b, {}},
      {SpreadByZone(hard + "maxSkew: 1, minDomains: 2") + off_b, {}},
      {SpreadByZone(hard + "maxSkew: 1, matchLabelKeys: [rev]"), {"a1", "a2", "b1"}},
      {SpreadByZone("whenUnsatisfiable: ScheduleAnyway, maxSkew: 1"), {"a1", "a2", "b1", "x"}},
  };
  for (const auto& [spec, feasible] : cases) {
    EXPECT_EQ(TestCluster(Zones() + MakePod("p").Labels("app: web, rev: 2").Spec(spec)).Feasible("p"), feasible)
        << spec;
  }
}

TEST(PodTopologySpread, CountsNeitherTerminatingPodsNorOtherNamespaces) {
  TestCluster cluster(
      MakeNode("a1").Zone("a") + MakeNode("b1").Zone("b") + MakePod("other/w").Labels("app: web").On("a1") +
      MakePod("w").Labels("app: web").On("a1").Metadata("deletionTimestamp: 2025-01-01") +
      MakePod("p").Labels("app: web").Spec(SpreadByZone("whenUnsatisfiable: DoNotSchedule, maxSkew: 1")));
  EXPECT_EQ(cluster.Feasible("p"), (Names{"a1", "b1"}));
}

TEST(PodTopologySpread, SpreadsAServicesPodsByDefault) {
  const std::string text = Zones() + MakePod("p").Labels("app: web");
  EXPECT_EQ(TestCluster(text).Scores("p", "PodTopologySpread")["b1"], 0);
  const std::string service = MakeObject("Service", "web", "spec: {selector: {app: web}}");
  EXPECT_EQ(TestCluster(text + service).Scores("p", "PodTopologySpread"),
            (std::map<std::string, int>{{"a1", 30}, {"a2", 92}, {"b1", 138}, {"x", 200}}));
  const std::string listed =
      WithArgs("PodTopologySpread", fmt::format("defaultingType: List, defaultConstraints: "
                                                "[{{topologyKey: {}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule}}]",
                                                kZoneLabel));
  EXPECT_EQ(TestCluster(text + service, listed).Feasible("p"), Names{"b1"});
}

TEST(InterPodAffinity, FiltersByDomain) {
  const struct {
    const char* name;
    std::string pods;
    Names feasible;
  } cases[] = {
      {"with them", MakePod("p").Spec(Term("podAffinity", "web")), {"a1", "a2"}},
      {"apart by zone", MakePod("p").Spec(Term("podAntiAffinity", "web")), {"b1", "x"}},
      {"apart by host", MakePod("p").Spec(Term("podAntiAffinity", "web", kHostnameLabel)), {"a2", "b1", "x"}},
      {"nobody to be with", MakePod("p").Spec(Term("podAffinity", "db")), {}},
      {"the first of its group", MakePod("p").Labels("app: db").Spec(Term("podAffinity", "db")), {"a1", "a2", "b1"}},
      {"a placed pod keeps it away",
       MakePod("loner").On("b1").Spec(Term("podAntiAffinity", "db")) + MakePod("p").Labels("app: db"),
       {"a1", "a2", "x"}},
      {"its own namespace only", MakePod("other/p").Spec(Term("podAffinity", "web")), {}},
      {"a namespace by its name label",
       MakePod("other/p").Spec(Term("podAffinity", "web", kZoneLabel,
                                    "namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: default}}")),
       {"a1", "a2"}},
  };
  for (const auto& c : cases) EXPECT_EQ(TestCluster(Zones() + c.pods).Feasible("p"), c.feasible) << c.name;
}

TEST(InterPodAffinity, ScoresThePreferencesOfBothSides) {
  const std::string text = Zones() + MakePod("fan").On("b1").Spec(Term("podAffinity", "db")) +
                           MakePod("p").Labels("app: db").Spec(fmt::format(
                               "affinity: {{podAntiAffinity: {{preferredDuringSchedulingIgnoredDuringExecution: "
                               "[{{weight: 2, podAffinityTerm: "
                               "{{topologyKey: {}, labelSelector: {{matchLabels: {{app: web}}}}}}}}]}}}}",
                               kHostnameLabel));
  using Scores = std::map<std::string, int>;
  EXPECT_EQ(TestCluster(text).Scores("p", "InterPodAffinity"),
            (Scores{{"a1", 0}, {"a2", 160}, {"b1", 200}, {"x", 160}}));
  EXPECT_EQ(TestCluster(text, WithArgs("InterPodAffinity", "hardPodAffinityWeight: 0")).Scores("p", "InterPodAffinity"),
            (Scores{{"a1", 0}, {"a2", 200}, {"b1", 200}, {"x", 200}}));
}

}  // namespace
}  // namespace stowage::test
