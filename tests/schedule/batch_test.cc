#include "schedule/batch.h"

#include <set>

#include "controllers/what_if.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST(Batch, GoesByPriorityThenAgeThenInputOrder) {
  TestCluster cluster(MakePod("first-listed") + MakePod("young").Metadata("creationTimestamp: 2025-02-01") +
                      MakePod("second-listed") + MakePod("old").Metadata("creationTimestamp: 2025-01-01") +
                      MakePod("high").Priority(1));
  Names order;
  for (const PodId pod : PendingInQueueOrder(cluster.scheduler())) order.push_back(cluster.NameOf(pod));
  EXPECT_THAT(order, ElementsAre("high", "old", "young", "first-listed", "second-listed"));
}

TEST(Batch, TriesAPodAgainOnceItsCompanionIsPlaced) {
  const auto following = [](const char* name, const char* app) {
    return MakePod(name)
        .Labels(fmt::format("app: {}", name))
        .Spec(fmt::format("affinity: {{podAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: [{{topologyKey: "
                          "{}, labelSelector: {{matchLabels: {{app: {}}}}}}}]}}}}",
                          kHostnameLabel, app));
  };
  TestCluster cluster(MakeNode("a") + following("third", "second") + following("second", "first") +
                      MakePod("first").Labels("app: first"));
  EXPECT_EQ(cluster.Schedule().size(), 3U);
}

TEST(Batch, NeverPlacesOnAGuess) {
  TestCluster cluster(
      MakeNode("a") + MakePod("dra").Spec("resourceClaims: [{name: gpu, resourceClaimName: c}]") +
          MakePod("gated").Spec("schedulingGates: [{name: quota}]") + MakePod("extended", "example.com/fpga: 1") +
          MakePod("going").Metadata("deletionTimestamp: 2025-01-01") + MakePod("plain"),
      "profiles: [{plugins: {multiPoint: {disabled: [{name: DynamicResources}]}}}]\n"
      "extenders: [{urlPrefix: 'http://fpga', filterVerb: filter, managedResources: [{name: example.com/fpga}]}]");
  const BatchResult result = SchedulePending(cluster.scheduler());
  EXPECT_EQ(result.placements.size(), 1U);
  Names reasons;
  for (const PodMessage& each : result.skipped) reasons.push_back(each.text);
  EXPECT_THAT(reasons, ElementsAre(HasSubstr("resource claims"), HasSubstr("gates: [quota]"),
                                   HasSubstr("extender at http://fpga"), HasSubstr("deleted")));
}

TEST(Batch, TheSeedSettlesTies) {
  std::string text = MakePod("p");
  for (int i = 0; i < 20; ++i) text += MakeNode(fmt::format("n{}", i));
  std::set<std::string> chosen;
  for (uint64_t seed = 0; seed < 5; ++seed) {
    const auto choose = [&] { return TestCluster(text, "", {.scheduling = {.seed = seed}}).Schedule().at("p"); };
    EXPECT_EQ(choose(), *chosen.insert(choose()).first);
  }
  EXPECT_GT(chosen.size(), 1U);
}

// Each pod's node after the what-if, "" where it is pending.
Result<std::map<std::string, std::string>> After(const WhatIf& what_if) {
  Snapshot snapshot = Unwrap(Load(MakeNode("a1").Zone("a") + MakeNode("a2").Zone("a") + MakeNode("b1").Zone("b") +
                                  MakePod("web").OwnedBy("ReplicaSet", "web").On("a1") + MakePod("bare").On("a2") +
                                  MakePod("agent").OwnedBy("DaemonSet", "agent").On("a1") +
                                  MakePod("done").On("a1").Status("phase: Succeeded")))
                          .snapshot;
  STOWAGE_ASSIGN(const WhatIfResult result, ApplyWhatIf(what_if, DefaultSchema(), snapshot));
  std::map<std::string, std::string> nodes = {{"#nodes", std::to_string(snapshot.nodes.size())}};
  for (const Pod& pod : snapshot.pods) nodes[pod.meta.name] = pod.node_name;
  for (const std::string& key : result.unmanaged) nodes["#unmanaged"] += key;
  return nodes;
}

TEST(WhatIf, DrainsANodeOrAZone) {
  EXPECT_THAT(Unwrap(After({.drain = {"a1"}})), ElementsAre(Pair("#nodes", "2"), Pair("bare", "a2"), Pair("web", "")));
  EXPECT_THAT(Unwrap(After({.drain = {"topology.kubernetes.io/zone=a"}})),
              ElementsAre(Pair("#nodes", "1"), Pair("#unmanaged", "default/bare"), Pair("bare", ""), Pair("web", "")));
}

TEST(WhatIf, AddsNodesWithTheirDaemons) {
  const auto nodes = Unwrap(After({.add = {{2, "a1"}}}));
  EXPECT_EQ(nodes.at("#nodes"), "5");
  EXPECT_EQ(nodes.at("agent-a1-new-2"), "a1-new-2");
}

TEST(WhatIf, AnAddedNodeGetsTheDaemonsThatSelectIt) {
  const auto daemon_set = [](const char* name, const char* rule) {
    return MakeObject(
        "DaemonSet", name,
        fmt::format("spec: {{template: {{metadata: {{labels: {{app: {}}}}}, spec: {{containers: [{{}}], {}}}}}}}", name,
                    rule));
  };
  const char* only_on_a = "nodeSelector: {kubernetes.io/hostname: a}";
  Snapshot snapshot =
      Unwrap(Load(MakeNode("a") + daemon_set("all", "") + daemon_set("only", only_on_a) +
                  daemon_set(
                      "others",
                      "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: "
                      "[{matchExpressions: [{key: kubernetes.io/hostname, operator: NotIn, values: [a]}]}]}}}") +
                  MakePod("unlisted").OwnedBy("DaemonSet", "unlisted").On("a").Spec(only_on_a)))
          .snapshot;
  Unwrap(ApplyWhatIf({.add = {{1, "a"}}}, DefaultSchema(), snapshot));
  Names on_new_node;
  for (const Pod& pod : snapshot.pods) {
    if (pod.node_name == "a-new-1") on_new_node.push_back(pod.meta.name);
  }
  EXPECT_EQ(on_new_node, (Names{"all-a-new-1", "others-a-new-1"}));
}

TEST(WhatIf, RefusesWhatNamesNoNode) {
  EXPECT_THAT(ErrorOf(After({.drain = {"b11"}})), HasSubstr("did you mean \"b1\"?"));
  EXPECT_THAT(ErrorOf(After({.drain = {"pool=gone"}})), HasSubstr("no node has labels"));
  EXPECT_THAT(ErrorOf(After({.drain = {""}})), HasSubstr("there is no node"));
  EXPECT_THAT(ErrorOf(After({.add = {{1}}})), HasSubstr("needs --like"));
  EXPECT_THAT(ErrorOf(After({.add = {{-1, "a1"}}})), HasSubstr("use 1 to"));
}

}  // namespace
}  // namespace stowage::test
