#include "rebalance/policy/eviction_order.h"

#include <gmock/gmock.h>

#include "decode/common.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/scenario.h"
#include "syntax/config_file.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;

Names Ranked(const Cluster& cluster, const EvictionOrder& order, const ResourceList& excess = {}) {
  Names names;
  for (const RankedPod& each : PodRanker(cluster, order).Rank(cluster.AllPods(), excess)) {
    names.push_back(cluster.pod(each.pod).meta.Key());
  }
  return names;
}

Snapshot SnapshotOfVector(Field input) {
  SnapshotBuilder builder(DefaultSchema());
  for (const Field pod : input["pods"].Items()) Unwrap(builder.AddDocument(pod, {"v1", "Pod"}));
  for (const Field node : input["allocatable"].Members()) {
    builder.Add(Node{.meta = {.name = std::string(node.key())}, .allocatable = DecodeQuantities(node)});
  }
  for (const Field used : input["usage"].Members()) {
    const std::string key(used.key());
    builder.Add(PodMetrics{{.ns = key.substr(0, key.find('/')), .name = key.substr(key.find('/') + 1)},
                           DecodeQuantities(used)});
  }
  return Unwrap(std::move(builder).Finish()).snapshot;
}

// The vectors were recorded from Koordinator's sorter.
TEST(EvictionOrder, MatchesKoordinator) {
  size_t by_excess = 0;
  for (const Document& document : Unwrap(ReadDocuments("tests/rebalance/eviction-order.jsonl.gz"))) {
    const Field input = Field(document)["input"];
    const Field expected = Field(document)["expected"];
    SCOPED_TRACE(input.Where());
    const Cluster cluster(SnapshotOfVector(input));
    EvictionOrder order = EvictionOrder::Standard();
    order.weights.clear();
    for (const Field weight : input["weights"].Members()) order.weights.emplace(weight.key(), *weight.Int());
    EXPECT_EQ(Ranked(cluster, order), expected["order"].Strings());
    for (const Field keys : expected["keys"].Members()) {
      const PodId id = *cluster.FindPod(keys.key());
      const Pod& pod = cluster.pod(id);
      EXPECT_THAT(DecodeEach(keys, [](Field key) { return key.String(); }),
                  ElementsAre(NameOf(KoordPriorityOf(pod)), NameOf(QosOf(pod)), NameOf(KoordQosOf(pod)),
                              PodRanker(cluster, order).Describe(id, OrderKey::kUsage, {})));
    }
    if (!expected["orderByExcess"]) continue;
    order.chain = EvictionOrder::Standard(OrderKey::kExcess).chain;
    EXPECT_EQ(Ranked(cluster, order, DecodeQuantities(input["excess"])), expected["orderByExcess"].Strings());
    ++by_excess;
  }
  EXPECT_EQ(by_excess, 78);
}

TEST(EvictionOrder, KeysReverseAndTheNameBreaksTies) {
  TestCluster pods(MakePod("c").Priority(1) + MakePod("b").Priority(2) + MakePod("a").Priority(1));
  EXPECT_THAT(Ranked(pods.cluster(), {Unwrap(ParseChain({"priority"}))}),
              ElementsAre("default/a", "default/c", "default/b"));
  EXPECT_THAT(Ranked(pods.cluster(), {Unwrap(ParseChain({"-priority"}))}),
              ElementsAre("default/b", "default/a", "default/c"));
  EXPECT_EQ(ErrorOf(ParseChain({"age", "-age"})), "the key age comes twice; keep one");
}

}  // namespace
}  // namespace stowage::test
