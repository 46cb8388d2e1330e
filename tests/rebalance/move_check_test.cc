#include "rebalance/move_check.h"

#include <gmock/gmock.h>

#include "rebalance/scenario.h"

namespace stowage::test {
namespace {

using testing::HasSubstr;

// Plans on one cluster and checks on another, whose ids differ, as a live rebalancer does.
class CheckedPlan {
 public:
  CheckedPlan(const std::string& manifests, std::string_view policy, PlanMode mode = PlanMode::kSteered)
      : policy_(Unwrap(PolicyOf(policy))),
        options_{.mode = mode, .now = TestNow()},
        plan_(PlanFor(manifests, policy, mode)),
        live_(TenCores("_first").Spec("unschedulable: true") + Ballast(50, "_first") + manifests),
        check_(live_.scheduler(), policy_, options_) {
    for (const Move& move : plan_.moves) check_.CountUpcoming(move, 1);
  }

  const Plan& plan() const { return plan_; }
  Cluster& cluster() { return live_.cluster(); }
  MoveCheck& check() { return check_; }

  void Change(const std::string& manifests) {
    for (Object& object : DecodeAll(manifests)) cluster().Apply(std::move(object));
  }
  void Delete(std::string_view pod) { cluster().RemovePod(live_.PodNamed(pod)); }
  // The pod lingers, and its replacement is not seen.
  void Evict(size_t move) { check_.OnEviction(plan_.moves.at(move)); }

  // The landing, or else the refusal.
  std::string Check(size_t move = 0) {
    const MoveCheck::Verdict verdict = Unwrap(check_.Check(plan_.moves.at(move)));
    if (verdict.node) return cluster().nodes().NameOf(*verdict.node);
    return verdict.refusal + (verdict.may_pass ? " (may pass)" : "");
  }

 private:
  Policy policy_;
  PlanOptions options_;
  Plan plan_;
  TestCluster live_;
  MoveCheck check_;
};

// web-0 leaves "hot" for "idle".
std::string OneHotNode() {
  return TenCores("hot") + TenCores("idle") + TenCores("warm") + Ballast(60, "hot") + Ballast(30, "warm") +
         Replica("web-0", 20, "hot") + Replica("web-1", 5, "warm");
}

TEST(MoveCheck, NoticesWhatChangedSinceThePlan) {
  const struct {
    std::string_view name;
    std::string change;
    std::string_view steered, predicted;
  } cases[] = {
      {"nothing", TenCores("idle"), "idle", "idle"},
      {"a better node", TenCores("huge").Labels("new: 'true'") + Ballast(10, "idle"), "idle", "huge"},
      {"the node has cooled", Ballast(40, "hot"), "no longer needs it", "no longer needs it"},
      {"the destination has filled", Ballast(60, "idle"), "warm", "warm"},
      {"all have filled", Ballast(55, "idle") + Ballast(55, "warm"), "over the target", "its replacement"},
      {"the destination is not ready", TenCores("idle").Status("conditions: [{type: Ready, status: 'False'}]"), "warm",
       "is not ready"},
      {"a protection", Replica("web-0", 20, "hot").Spec("volumes: [{name: v, emptyDir: {}}]"), "PodsWithLocalStorage",
       "PodsWithLocalStorage"},
      {"a budget", BudgetFor("web", "maxUnavailable: 0"), "no disruption (may pass)", "no disruption (may pass)"},
      {"a larger template", Owner("ReplicaSet", "web", "cpu: 11"), "Pending", "Pending"},
      {"another pod of its name", Replica("web-0", 20, "hot").Metadata("uid: other"), "gone already", "gone already"},
  };
  for (const auto& c : cases) {
    for (const PlanMode mode : {PlanMode::kSteered, PlanMode::kPredicted}) {
      SCOPED_TRACE(fmt::format("{}, {}", c.name, NameOf(mode)));
      CheckedPlan checked(OneHotNode(), Running("LowNodeUtilization", kCpuBand), mode);
      ASSERT_EQ(MovesOf(checked.plan()), Names{"web-0>idle"});
      ASSERT_EQ(checked.Check(), "idle");
      checked.Change(c.change);
      EXPECT_THAT(checked.Check(), HasSubstr(mode == PlanMode::kSteered ? c.steered : c.predicted));
    }
  }
}

TEST(MoveCheck, CountsTheOwnersPodsAnew) {
  CheckedPlan checked(OneHotNode(), Running("LowNodeUtilization", kCpuBand, "minReplicas: 2"));
  EXPECT_EQ(checked.Check(), "idle");
  checked.Delete("web-1");
  EXPECT_THAT(checked.Check(), HasSubstr("minReplicas"));
}

TEST(MoveCheck, CountsThePassesEvictionsAgainstTheCaps) {
  CheckedPlan checked(OneHotNode(), "maxNoOfPodsToEvictPerNamespace: 1\n" + Running("LowNodeUtilization", kCpuBand));
  checked.check().OnEviction({.pod = "default/other", .from = "warm"});
  EXPECT_THAT(checked.Check(), HasSubstr("maxNoOfPodsToEvictPerNamespace"));
}

TEST(MoveCheck, CountsThePassesEvictionsAgainstAJob) {
  const auto job = [](int limit) {
    return Owner("Job", "etl", "cpu: 1", "restartPolicy: Never",
                 fmt::format("parallelism: 3, backoffLimit: {}", limit));
  };
  const auto pod = [](std::string_view name, std::string_view node) {
    return MakePod(name, "cpu: 1").On(node).OwnedBy("Job", "etl");
  };
  CheckedPlan checked(TenCores("a").Taint("retiring") + TenCores("b") + pod("etl-0", "a") + pod("etl-1", "a") +
                          pod("etl-2", "b") + job(2),
                      Running("RemovePodsViolatingNodeTaints", ""));
  checked.Change(job(1));
  EXPECT_EQ(checked.Check(1), "b");
  checked.Evict(0);
  EXPECT_THAT(checked.Check(1), HasSubstr("backoffLimit"));
}

TEST(MoveCheck, CountsAnEvictedPodAsGoneFromItsNode) {
  CheckedPlan checked(
      TenCores("hot") + TenCores("idle") + Ballast(65, "hot") + Replica("a", 10, "hot") + Replica("b", 10, "hot"),
      Running("LowNodeUtilization", kCpuBand));
  checked.Change(Ballast(55, "hot"));
  EXPECT_EQ(checked.Check(1), "idle");
  checked.Evict(0);
  EXPECT_THAT(checked.Check(1), HasSubstr("no longer needs it"));
}

TEST(MoveCheck, KeepsThePlansDeviationThresholds) {
  CheckedPlan checked(OneHotNode(),
                      Running("LowNodeUtilization",
                              "thresholds: {cpu: 10}, targetThresholds: {cpu: 10}, useDeviationThresholds: true"));
  checked.Change(Ballast(40, "idle"));
  EXPECT_THAT(checked.Check(), HasSubstr("over the target of 48.3%"));
}

TEST(MoveCheck, RefusesALandingThatAnotherStrategyWouldUndo) {
  CheckedPlan checked(
      TenCores("hot") + TenCores("idle") + Ballast(60, "hot") + Replica("web-0", 20, "hot"),
      fmt::format(
          "profiles: [{{pluginConfig: [{{name: LowNodeUtilization, args: {{{}}}}}, {{name: RemoveDuplicates}}], "
          "plugins: {{balance: {{enabled: [LowNodeUtilization, RemoveDuplicates]}}}}}}]",
          kCpuBand));
  EXPECT_EQ(checked.Check(), "idle");
  checked.Change(Replica("web-1", 1, "idle") + TenCores("_first").Taint("off"));
  EXPECT_THAT(checked.Check(), HasSubstr("has its share of these replicas"));
}

TEST(MoveCheck, EmptiesANodeOnlyWhileAllItsPodsCanGo) {
  const std::string cluster =
      TenCores("full") + TenCores("small") + Ballast(60, "full") + Replica("a", 10, "small") + Replica("b", 5, "small");
  const std::string policy = Running("HighNodeUtilization", "thresholds: {cpu: 30}");
  const auto after = [&](const std::string& change) {
    CheckedPlan checked(cluster, policy);
    checked.Change(change);
    return checked.Check();
  };
  EXPECT_EQ(after(MakePod("agent").On("small").OwnedBy("DaemonSet", "agent")), "full");
  EXPECT_THAT(after(Replica("new", 1, "small")), HasSubstr("default/new is not in the plan"));
  EXPECT_THAT(after(Replica("b", 5, "small").Spec("volumes: [{name: v, emptyDir: {}}]")),
              HasSubstr("default/b must stay"));

  CheckedPlan checked(cluster, policy);
  EXPECT_THAT(checked.Check(1), HasSubstr("default/a must stay")) << "a's turn has passed, and it is still there";
  checked.Evict(0);
  EXPECT_EQ(checked.Check(1), "full");
  checked.Delete("ballast-full");
  EXPECT_THAT(checked.Check(1), HasSubstr("is empty"));
}

TEST(MoveCheck, SendsNoPodToAnotherNodeThatThePlanRelieves) {
  CheckedPlan checked(OneHotNode(), Running("LowNodeUtilization", kCpuBand));
  checked.cluster().RemoveNode(*checked.cluster().nodes().Find("idle"));
  EXPECT_EQ(checked.Check(), "warm");
  checked.check().CountUpcoming({.from = "warm"}, 1);
  EXPECT_THAT(checked.Check(), HasSubstr("warm, which is losing pods itself"));
}

TEST(MoveCheck, AcceptsEveryPredictedLandingThatThePlanDid) {
  CheckedPlan checked(OneHotNode() + TenCores("twin"), Running("LowNodeUtilization", kCpuBand), PlanMode::kPredicted);
  const Move& move = checked.plan().moves.at(0);
  ASSERT_EQ(move.other_landings, 1);
  checked.check().CountUpcoming({.from = move.to == "twin" ? "idle" : "twin"}, 1);
  EXPECT_THAT(checked.Check(), testing::AnyOf("idle", "twin"));
}

TEST(MoveCheck, FollowsNodesThatComeAndGo) {
  CheckedPlan checked(OneHotNode(), Running("LowNodeUtilization", kCpuBand));
  EXPECT_EQ(checked.Check(), "idle");
  checked.check().OnEviction({.pod = "default/other", .from = "warm"});
  for (const char* name : {"idle", "warm"}) {
    const NodeId node = *checked.cluster().nodes().Find(name);
    checked.check().OnNodeRemoval(node);
    checked.cluster().RemoveNode(node);
  }
  checked.Change(TenCores("heir"));  // It takes the id of "warm", which was losing pods.
  EXPECT_EQ(checked.Check(), "heir");
  for (int i = 0; i < 130; ++i) checked.Change(TenCores(fmt::format("n{}", i)).Taint("off"));
  checked.Change(TenCores("last") + Ballast(60, "heir"));
  EXPECT_EQ(checked.Check(), "last");
}

}  // namespace
}  // namespace stowage::test
