#include "support/test_cluster.h"

namespace stowage::test {
namespace {

void FeedTo(TestCluster& cluster, const std::string& text) {
  for (Object& object : DecodeAll(text)) cluster.cluster().Apply(std::move(object));
}

int64_t CpuUsedOn(TestCluster& cluster, std::string_view node) {
  return cluster.cluster().resources()[ResourceId::kCpu].Requested(cluster.NodeNamed(node));
}

TEST(Cluster, AnAssumedPodKeepsItsRoomThroughAStaleUpdate) {
  const auto pod = [](const char* uid) { return MakePod("p", "cpu: 1").Metadata(fmt::format("uid: {}", uid)); };
  TestCluster cluster(MakeNode("a") + MakeNode("b") + pod("one"));
  cluster.cluster().Place(cluster.PodNamed("p"), cluster.NodeNamed("a"));
  FeedTo(cluster, pod("one").Labels("edited: yes"));
  EXPECT_EQ(CpuUsedOn(cluster, "a"), 1000);
  FeedTo(cluster, pod("one").On("b"));
  EXPECT_EQ(CpuUsedOn(cluster, "a"), 0) << "another scheduler bound it elsewhere";
  EXPECT_EQ(CpuUsedOn(cluster, "b"), 1000);
  FeedTo(cluster, pod("two"));
  EXPECT_EQ(CpuUsedOn(cluster, "b"), 0) << "it was made again under the same name";
}

TEST(Cluster, PodsWaitForTheirNodeAndOutliveIt) {
  TestCluster cluster(MakePod("p", "cpu: 1").On("a"));
  for (int round = 0; round < 2; ++round) {
    FeedTo(cluster, MakeNode("a"));
    EXPECT_EQ(CpuUsedOn(cluster, "a"), 1000);
    cluster.cluster().RemoveNode(cluster.NodeNamed("a"));
    EXPECT_FALSE(cluster.cluster().NodeOf(cluster.PodNamed("p")));
  }
  FeedTo(cluster, MakeNode("b"));
  EXPECT_EQ(CpuUsedOn(cluster, "b"), 0);
}

TEST(Cluster, ATrialGivesBackWhatItChargedToABudget) {
  TestCluster cluster(MakeNode("a") + MakePod("p").Labels("app: web").On("a") +
                      MakeObject("PodDisruptionBudget", "b", "spec: {selector: {}}, status: {disruptionsAllowed: 1}"));
  {
    Trial trial(cluster.cluster());
    trial.Evict(cluster.PodNamed("p"));
    EXPECT_EQ(cluster.cluster().budgets().Allowed(BudgetId{0}), 0);
  }
  EXPECT_EQ(cluster.cluster().budgets().Allowed(BudgetId{0}), 1);
}

TEST(Cluster, ATrialTakesBackAnObjectThatItAdded) {
  TestCluster cluster(MakeNode("a"));
  Trial trial(cluster.cluster());
  trial.SetObject(CsiNode{.meta = {.name = "a"}});
  EXPECT_NE(cluster.cluster().objects().Find<CsiNode>("a"), nullptr);
  trial.Rollback();
  EXPECT_EQ(cluster.cluster().objects().Find<CsiNode>("a"), nullptr);
}

TEST(Cluster, ClassesOfDepartedPodsAreFreed) {
  TestCluster cluster(MakeNode("a") + MakePod("stays", "cpu: 1").On("a"));
  Pod pod = ValueOf<Pod>(DecodeAll(std::string(MakePod("p").On("a"))).at(0));
  for (int i = 0; i < 5000; ++i) {
    pod.meta.labels = {{"job", std::to_string(i)}};
    cluster.cluster().RemovePod(cluster.cluster().SetPod(pod));
    cluster.cluster().CollectGarbage();
  }
  EXPECT_LT(cluster.cluster().classes().all().size(), 1100U);
  EXPECT_EQ(cluster.cluster().ClassOf(cluster.PodNamed("stays")).resources.Of(ResourceId::kCpu).requested, 1000);
}

}  // namespace
}  // namespace stowage::test
