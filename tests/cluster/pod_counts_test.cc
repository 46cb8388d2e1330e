// The indexed counts must equal what a walk over every pod finds.

#include "cluster/pod_counts.h"

#include <algorithm>

#include "support/random_cluster.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

bool ShareADomain(const Cluster& cluster, const AffinityTerm& term, NodeId a, NodeId b) {
  const std::string* first = cluster.nodes()[a].meta.labels.Find(term.topology_key);
  const std::string* second = cluster.nodes()[b].meta.labels.Find(term.topology_key);
  return first && second && *first == *second;
}

int PodsSelectedNear(const Cluster& cluster, const AffinityTerm& term, NodeId node) {
  return static_cast<int>(std::ranges::count_if(cluster.AllPods(), [&](PodId id) {
    const PodClass& other = cluster.ClassOf(id);
    return cluster.NodeOf(id) && ShareADomain(cluster, term, node, *cluster.NodeOf(id)) &&
           cluster.objects().Selects(term.pods, other.ns, other.labels);
  }));
}

int TermsSelectingNear(const Cluster& cluster, const PodClass& pod, NodeId node) {
  int terms = 0;
  for (const PodId id : cluster.AllPods()) {
    for (const AffinityTerm& term : cluster.ClassOf(id).spec->affinity) {
      if (cluster.NodeOf(id) && ShareADomain(cluster, term, node, *cluster.NodeOf(id)) &&
          cluster.objects().Selects(term.pods, pod.ns, pod.labels))
        ++terms;
    }
  }
  return terms;
}

// Returns how many of the counts were a total less its exceptions.
int ExpectCountsOf(const Cluster& cluster, const PodClass& pod) {
  int net = 0;
  for (const AffinityTerm& term : pod.spec->affinity) {
    const NetCounts counts = cluster.counts().NetMatching(term.pods, cluster.nodes().TopologyOf(term.topology_key));
    net += counts.excepted ? 1 : 0;
    counts.total->DropLevels();
    NodeMask occupied;
    counts.GetOccupied(occupied);
    for (const NodeId node : cluster.nodes().all()) {
      const int expected = PodsSelectedNear(cluster, term, node);
      EXPECT_EQ(counts.At(node), expected);
      EXPECT_EQ(occupied.Has(node), expected > 0);
    }
  }
  for (const NodeId node : cluster.nodes().all()) {
    int terms = 0;
    for (const PodCounts::ExistingPodTerm* held : cluster.counts().TermsSelecting(pod))
      terms += held->HoldersSelecting(pod.labels).At(node);
    EXPECT_EQ(terms, TermsSelectingNear(cluster, pod, node));
  }
  return net;
}

TEST(PodCounts, EqualAWalkOverThePodsAsNamespacesAreRelabelled) {
  int net = 0;
  for (uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    RandomCluster random(seed);
    Cluster cluster(Unwrap(Load(random.Whole(8, 40, 12))).snapshot);
    for (int round = 0; round < 4; ++round) {
      for (int i = 3 * round; i < 3 * round + 3; ++i)
        net += ExpectCountsOf(cluster, cluster.ClassOf(IdAt<PodId>(40 + i)));
      const std::string labels = random.Chance(60) ? "labels: {team: x}" : "labels: {team: y}";
      cluster.Apply(DecodeAll(MakeObject("Namespace", round % 2 == 0 ? "default" : "other", "", labels)).at(0));
      cluster.Apply(DecodeAll(random.Pod("r0", "n1")).at(0));
    }
  }
  EXPECT_GT(net, 5) << "the seeds no longer have selectors with NotIn";
}

TEST(PodCounts, ANamespaceThatIsListedTwiceCountsOnce) {
  Cluster cluster(Unwrap(Load(std::string(MakeNode("n")))).snapshot);
  const PodSelector selector{Unwrap(Selector::Parse("app=web,tier=front")), {"default", "default"}};
  const DomainCounts& counts = cluster.counts().Matching({{selector}}, cluster.nodes().PerNode());
  cluster.Apply(DecodeAll(std::string(MakePod("p").Labels("app: web, tier: front").On("n"))).at(0));
  EXPECT_EQ(counts.At(*cluster.nodes().Find("n")), 1);
}

}  // namespace
}  // namespace stowage::test
