#include "rebalance/move_check.h"
#include "rebalance/plan/outcomes.h"
#include "rebalance/scenario.h"
#include "rebalance/search_plans.h"
#include "support/devices.h"
#include "support/gangs.h"
#include "support/gpus.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

Plan Searched(const std::string& manifests, std::string_view strategy, std::string_view args = "",
              PlanMode mode = PlanMode::kSteered, std::string_view evictor = "") {
  TestCluster cluster(manifests);
  Policy policy = Unwrap(PolicyOf(Running(strategy, fmt::format("iterations: 3000, {}", args), evictor)));
  StrategyArgs& own = policy.profiles[0].strategies[0].args;
  if (auto* shrink = std::get_if<ShrinkArgs>(&own)) shrink->may_cordon = true;
  if (auto* room = std::get_if<MakeRoomArgs>(&own)) room->may_cordon = true;
  return Unwrap(PlanSearch(cluster.engine(), policy, {.mode = mode, .now = TestNow()}));
}

Names FreedBy(const Plan& plan) {
  Names nodes;
  for (const ShrinkOutcome::Row& row : plan.shrink->freed) nodes.push_back(row.node);
  return nodes;
}

Names AdmittedBy(const Plan& plan) {
  Names pods;
  for (const RoomOutcome::Admitted& each : plan.room->admitted) pods.push_back(each.pod.substr(each.pod.find('/') + 1));
  return pods;
}

std::string HolderOf(const Plan& plan, std::string_view node) {
  const auto row = std::ranges::find(plan.shrink->staying, node, &ShrinkOutcome::Row::node);
  return row == plan.shrink->staying.end() ? "it is freed" : row->held_by;
}

MakeNode Priced(std::string_view name, std::string_view cost) {
  return TenCores(name).Metadata(fmt::format("annotations: {{stowage/hourly-cost: '{}'}}", cost));
}

MakePod Waiting(std::string_view name, int percent) { return MakePod(name, fmt::format("cpu: {}m", percent * 100)); }

TEST(Shrink, FreesWhatCostsMostAndThenTakesFewestMoves) {
  const std::string pods = Replicas("web", 3, 10, "a") + Replica("api-0", 30, "b");
  EXPECT_THAT(MovesOf(Searched(TenCores("a") + TenCores("b") + pods, "Shrink")), ElementsAre("api-0>a"));
  const Plan priced = Searched(Priced("a", "2.5") + Priced("b", "1") + pods, "Shrink");
  EXPECT_THAT(FreedBy(priced), ElementsAre("a"));
  EXPECT_EQ(priced.shrink->saving, 2.5);
  EXPECT_EQ(priced.shrink->bound, 2.5);
  EXPECT_EQ(priced.shrink->end, SearchEnd::kOptimal);
  const std::string typed = TenCores("a").Labels("node.kubernetes.io/instance-type: big") + TenCores("b") + pods;
  EXPECT_THAT(FreedBy(Searched(typed, "Shrink", "prices: {big: 3}")), ElementsAre("a"));
}

TEST(Shrink, MovesAPodOffANodeThatStaysToMakeWay) {
  const Plan plan = Searched(TenCores("a") + TenCores("b") + TenCores("c") + Replica("big-0", 50, "a") +
                                 Ballast(45, "b") + Replica("small-0", 20, "b") + Ballast(70, "c"),
                             "Shrink");
  EXPECT_THAT(MovesOf(plan), ElementsAre("small-0>c", "big-0>b"));
  EXPECT_EQ(plan.Waves(), 2);  // The first pod holds its room until it has gone.
}

TEST(Shrink, SaysWhatHoldsANode) {
  const std::string others = TenCores("b") + Ballast(10, "b");
  const std::string plain = TenCores("a").Labels("pool: p") + Replicas("web", 2, 20, "a");
  const struct {
    std::string manifests;
    std::string_view args, evictor, reason;
  } cases[] = {
      {plain, "", "", "it is freed"},
      {plain + BudgetFor("web", "maxUnavailable: 0"), "", "", "allows no disruption"},
      {plain + Ballast(1, "a"), "", "", "default/ballast-a stays"},
      {plain, "", "labelSelector: {matchLabels: {app: other}}", "labelSelector"},
      {plain, "minNodes: {p: 1}", "", "its pool must keep 1 node"},
      {plain, "nodeSelector: pool=q", "", "the selector leaves it out"},
      {plain, "headroomPercent: 55", "", "must keep 55%"},
      {plain, "headroomPercent: 50", "", "it is freed"},
      {plain, "maxMoves: 1", "", "more moves than are allowed"},
      {plain, "survive: node", "", "losing b"},
      {TenCores("a").Metadata("annotations: {cluster-autoscaler.kubernetes.io/scale-down-disabled: 'true'}"), "", "",
       "scale-down-disabled"},
      {TenCores("a") + MakeGang("train", 1) + MakeMember("train", 0).On("a").OwnedBy("ReplicaSet", "train"), "", "",
       "would be under its minimum"},
      {TenCores("a") + Waiting("next", 95), "", "", "default/next stays"},
  };
  for (const auto& c : cases) {
    SCOPED_TRACE(c.reason);
    const Plan plan =
        Searched(c.manifests + others + Owner("ReplicaSet", "web", "cpu: 2, memory: 20Gi", "", "replicas: 2"), "Shrink",
                 c.args, PlanMode::kSteered, c.evictor);
    EXPECT_THAT(HolderOf(plan, "a"), HasSubstr(c.reason));
  }
}

TEST(Shrink, MakesWavesOfABudget) {
  const Plan plan = Searched(TenCores("a") + TenCores("b") + Ballast(10, "b") + Replicas("web", 4, 10, "a") +
                                 BudgetFor("web", "maxUnavailable: 2"),
                             "Shrink");
  EXPECT_THAT(plan.moves, SizeIs(4));
  EXPECT_EQ(plan.Waves(), 2);
}

// Only one packing works, and a spreading scheduler puts the larger pod on the wrong node.
TEST(Shrink, PredictedKeepsToWhatTheSchedulerWillDoAndSaysWhatSteeringAdds) {
  const std::string manifests = TenCores("a") + TenCores("b") + TenCores("c") + Replica("x-0", 40, "a") +
                                Replica("y-0", 30, "a") + Replica("z-0", 30, "a") + Ballast(40, "b") + Ballast(60, "c");
  const Plan plan = Searched(manifests, "Shrink", "", PlanMode::kPredicted);
  EXPECT_THAT(plan.moves, IsEmpty());
  EXPECT_EQ(plan.shrink->steered_saving, 1);
  const Plan easy = Searched(manifests + TenCores("d") + Ballast(1, "d"), "Shrink", "", PlanMode::kPredicted);
  EXPECT_THAT(easy.cordons, ElementsAre("a"));
}

TEST(Shrink, GivesItsBestSoFarWhenInterrupted) {
  TestCluster cluster(TenCores("a") + TenCores("b") + TenCores("c") + Replica("x-0", 40, "a") +
                      Replica("y-0", 30, "b"));
  const std::stop_source interrupt;
  interrupt.request_stop();
  const Plan plan = Unwrap(PlanSearch(cluster.engine(), PolicyForSearch({}, ShrinkArgs()),
                                      {.mode = PlanMode::kSteered, .search = {.interrupt = interrupt.get_token()}}));
  EXPECT_THAT(FreedBy(plan), ElementsAre("c"));
  EXPECT_EQ(plan.shrink->end, SearchEnd::kInterrupted);
}

MakePod Owned(MakePod pod, std::string_view owner) { return pod.OwnedBy("ReplicaSet", owner); }

TEST(MakeRoom, FindsAChainOfWholeGpus) {
  std::string manifests = GpuNode("n1", 8) + GpuNode("n2", 8) + GpuNode("n3", 8) + WholePod("job", 4);
  for (const auto& [node, cards] :
       {std::pair("n1", 4), {"n1", 2}, {"n1", 1}, {"n2", 4}, {"n2", 2}, {"n3", 4}, {"n3", 2}, {"n3", 1}}) {
    const std::string name = fmt::format("{}-size{}", node, cards);
    manifests += Owned(WholePod(name, cards).On(node), name);
  }
  const Plan plan = Searched(manifests, "MakeRoom");
  EXPECT_THAT(AdmittedBy(plan), ElementsAre("job"));
  EXPECT_THAT(plan.moves, SizeIs(2));
}

TEST(MakeRoom, RestartsASliceOntoAnotherCardOfItsNode) {
  const Plan plan =
      Searched(MakeNode("g1", "cpu: 10, koordinator.sh/gpu: 200") + Owned(ShareOnCard("a", 38, "g1", 0), "a") +
                   Owned(ShareOnCard("b", 38, "g1", 1), "b") + SharePod("job", 75),
               "MakeRoom");
  EXPECT_THAT(MovesOf(plan), ElementsAre("b>g1"));
  EXPECT_THAT(AdmittedBy(plan), ElementsAre("job"));
}

TEST(MakeRoom, MixesPodsThatWantCpuWithThoseThatWantMemory) {
  std::string manifests = MakeNode("a", "cpu: 100, memory: 100Gi") + MakeNode("b", "cpu: 100, memory: 100Gi") +
                          MakePod("job", "cpu: 15, memory: 15Gi");
  for (int i = 0; i < 5; ++i) {
    manifests += Owned(MakePod(fmt::format("cpu-{}", i), "cpu: 18, memory: 10Gi").On("a"), "cpu") +
                 Owned(MakePod(fmt::format("mem-{}", i), "cpu: 10, memory: 18Gi").On("b"), "mem");
  }
  for (const PlanMode mode : {PlanMode::kSteered, PlanMode::kPredicted}) {
    const Plan plan = Searched(manifests, "MakeRoom", "", mode);
    EXPECT_THAT(plan.moves, SizeIs(1));
    EXPECT_THAT(AdmittedBy(plan), ElementsAre("job"));
    EXPECT_THAT(plan.cordons, SizeIs(mode == PlanMode::kPredicted ? 1 : 0));
  }
}

// Each node has 30% free, and one pod of 30% that can move.
std::string Scattered(std::initializer_list<std::pair<const char*, const char*>> nodes_and_racks) {
  std::string manifests;
  for (const auto& [node, rack] : nodes_and_racks)
    manifests += TenCores(node).Labels(fmt::format("rack: {}", rack)) + Ballast(40, node) +
                 Replica(fmt::format("web{}-0", node), 30, node);
  return manifests;
}

TEST(MakeRoom, PrefersOnePodOfHigherPriorityToManyOfLower) {
  const std::string low = Scattered({{"a", "r"}, {"b", "r"}}) + Waiting("low-0", 30) + Waiting("low-1", 30);
  EXPECT_THAT(AdmittedBy(Searched(low + Waiting("big", 60), "MakeRoom")), UnorderedElementsAre("low-0", "low-1"));
  EXPECT_THAT(AdmittedBy(Searched(low + Waiting("big", 60).Priority(5), "MakeRoom")), ElementsAre("big"));
}

TEST(MakeRoom, AdmitsAGangWholeOrMovesNothing) {
  const auto gang = [](int members, int minimum, std::string_view more = "") {
    std::string manifests = MakeGang("train", minimum, more);
    for (int i = 0; i < members; ++i) manifests += MakeMember("train", i, 6);
    return manifests;
  };
  const std::string nodes = Scattered({{"a", "r1"}, {"b", "r2"}, {"c", "r2"}, {"d", "r3"}});
  EXPECT_THAT(AdmittedBy(Searched(nodes + gang(2, 2), "MakeRoom")), SizeIs(2));
  EXPECT_THAT(AdmittedBy(Searched(nodes + gang(3, 2), "MakeRoom")), SizeIs(2));
  const Plan too_large = Searched(nodes + gang(3, 3), "MakeRoom");
  EXPECT_THAT(too_large.moves, IsEmpty());
  EXPECT_THAT(too_large.room->left, SizeIs(3));
  const Plan racked = Searched(nodes + gang(2, 2, "schedulingConstraints: {topology: [{key: rack}]}"), "MakeRoom");
  Names sources;
  for (const Move& move : racked.moves) sources.push_back(move.from);
  EXPECT_THAT(sources, UnorderedElementsAre("b", "c"));
  EXPECT_THAT(AdmittedBy(racked), SizeIs(2));
}

// Two nodes of two devices, each with one in use.
std::string HalfUsedDevices(std::string_view class_spec = "") {
  std::string manifests = GpuClass(class_spec) + TemplateFor("one", Ask("r", 1)) + TemplateFor("two", Ask("r", 2));
  for (const std::string node : {"a", "b"}) {
    MakePod pod = Owned(MakePod("on-" + node).On(node), node);
    manifests += NodeWithGpus(node, 2) + WithGeneratedClaim(pod, "claim-" + node) +
                 HeldBy("on-" + node, "claim-" + node, node, "gpu-0");
  }
  return manifests;
}

TEST(MakeRoom, GathersTheDevicesOfResourceClaims) {
  for (const std::string& manifests :
       {HalfUsedDevices() + MakePod("job").Spec(UsesTemplate("two")),
        HalfUsedDevices() + ClaimFor("shared", Ask("r", 0)) + MakePod("job").Spec(UsesClaim("shared")),
        HalfUsedDevices() + MakePod("job", "deviceclass.resource.kubernetes.io/gpu: 2")}) {
    EngineOptions options;
    options.features.dra_extended_resource = true;
    TestCluster cluster(manifests, "", options);
    const std::optional<Plan> plan = PlanRoomFor(cluster.engine(), cluster.PodNamed("job"), TestNow());
    ASSERT_TRUE(plan);
    EXPECT_THAT(plan->moves, SizeIs(1));
  }
}

TEST(Shrink, CountsTheDevicesOfResourceClaims) {
  EXPECT_THAT(FreedBy(Searched(HalfUsedDevices(), "Shrink")), SizeIs(1));
  const Plan full = Searched(HalfUsedDevices() + MakePod("job").Spec(UsesTemplate("one")), "Shrink");
  EXPECT_THAT(FreedBy(full), IsEmpty());
  EXPECT_EQ(full.shrink->bound, 0);
}

TEST(MakeRoom, AMoveNoLongerStandsOnceItsPodHasGone) {
  TestCluster cluster(Scattered({{"a", "r"}, {"b", "r"}}) + Waiting("big", 60).Metadata("uid: big"));
  const Policy policy = Unwrap(PolicyOf(Running("MakeRoom", "iterations: 1000")));
  const PlanOptions options{.mode = PlanMode::kSteered};
  const Plan plan = Unwrap(PlanRebalance(cluster.scheduler(), policy, options));
  MoveCheck check(cluster.scheduler(), policy, options);
  EXPECT_EQ(Unwrap(check.Check(plan.moves.at(0))).refusal, "");
  cluster.cluster().RemovePod(cluster.PodNamed("big"));
  EXPECT_THAT(Unwrap(check.Check(plan.moves.at(0))).refusal, HasSubstr("no longer wait"));
}

}  // namespace
}  // namespace stowage::test
