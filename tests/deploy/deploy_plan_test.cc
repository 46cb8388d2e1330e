#include "deploy/deploy_plan.h"

#include "base/text.h"
#include "deploy/test_fleet.h"
#include "report/deploy_report.h"

namespace stowage::test {
namespace {

using enum DeployStrategy;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// What each node gets, as in "2 0 1", or the refusal.
std::string Outcome(const std::string& cluster, const std::string& workload, const DeployGoal& goal) {
  TestFleet fleet(cluster, workload);
  const size_t pods_before = fleet.cluster().AllPods().size();
  const Result<DeployPlan> plan = PlanDeploy(fleet.workloads[0], goal);
  if (!plan) return plan.error().message;
  EXPECT_EQ(fleet.cluster().AllPods().size(), pods_before + plan->pods.size());
  if (plan->refusal) return fmt::format("{}: {}", plan->refusal->Code(), plan->refusal->message);
  Names added;
  for (const NodeCapacity& row : plan->capacity.nodes) added.push_back(std::to_string(plan->added[row.node].size()));
  return Join(added, " ");
}

std::string Reported(TestFleet fleet, int64_t replicas, Format format) {
  std::string text;
  Output out(format, false, [&](std::string_view more) { text += more; });
  const DeployPlan plan = Unwrap(PlanDeploy(fleet.workloads[0], {kEven, replicas}));
  Unwrap(ReportDeploy(fleet.cluster(), fleet.workloads[0].workload_template(), plan, "", out));
  Unwrap(out.Finish());
  return text;
}

struct PlanCase {
  DeployGoal goal;
  std::string_view outcome;
};

TEST(DeployPlan, FollowsTheStrategyOrRefusesWhole) {
  const std::string cluster = MakeNode("a", "cpu: 4") + MakeNode("b", "cpu: 8") + MakeNode("c", "cpu: 16") +
                              MakeNode("d").Taint("x") + MakePod("web-1", "cpu: 1").On("a").Labels("app: web") +
                              MakePod("other", "cpu: 8").On("c");
  const PlanCase cases[] = {
      {{kEven, 5}, "1 2 2 0"},
      {{kEach, 4}, "0 4 4 0"},
      {{kEach, 1, 1}, "0 1 0 0"},
      {{kFill, 3}, "2 3 3 0"},
      {{kGlobal, 5}, "1 4 0 0"},
      {{kDrained, 5}, "3 0 2 0"},
      {{kEven, 20},
       "insufficient: only 19 of 20 replicas would fit; capacity is limited by cpu on 3 nodes; the other nodes are "
       "ruled out (TaintToleration on 1 node)"},
      {{kEven, 6, 2}, "insufficient: only 5 of 6 replicas would fit at the limit of 2 to a node"},
      {{kEach, 9}, "insufficient: no node has room for 9 more; the most is 8"},
      {{kFill, 5}, "insufficient: only 2 of 3 nodes could be filled to 5"},
      {{kFill, 1, 1}, "already-filled: there are already 1 or more on 1 node"},
      {{kEven, 0}, "--replicas is 0"},
      {{kEven, INT64_MAX}, "--replicas is 9223372036854775807"},
      {{kEven, 1, -1}, "--limit is -1"},
  };
  for (const PlanCase& c : cases) {
    EXPECT_THAT(Outcome(cluster, MakeWorkload("Deployment", "web", 1, "cpu: 1"), c.goal),
                testing::StartsWith(std::string(c.outcome)));
  }
}

TEST(DeployPlan, EachReplicaPassesRulesThatSpanNodes) {
  const std::string cluster = MakeNode("a1").Zone("a") + MakeNode("a2").Zone("a") + MakeNode("a3").Zone("a") +
                              MakeNode("b", "cpu: 6").Zone("b");
  const PlanCase spread[] = {
      {{kEven, 6}, "1 1 1 3"},
      {{kEven, 14},
       "insufficient: only 13 of 14 replicas would fit; capacity is limited by PodTopologySpread on 3 nodes, cpu on 1 "
       "node"},
      {{kEven, 6, 2}, "insufficient: only 5 of 6 replicas would fit; limited by PodTopologySpread on 3 nodes"},
      {{kEach, 1}, "insufficient: only 3 of the plan's 4 replicas would fit; limited by PodTopologySpread on 1 node"},
  };
  for (const PlanCase& c : spread) {
    EXPECT_EQ(Outcome(cluster, MakeWorkload("Deployment", "web", 1, "cpu: 1", kWebSpreadByZone), c.goal), c.outcome);
  }
  const std::string apart = MakeWorkload("Deployment", "web", 1, "cpu: 1", kWebApartByHost);
  EXPECT_EQ(Outcome(cluster, apart, {kDrained, 2}), "1 1 0 0");
  EXPECT_EQ(Outcome(cluster, apart, {kFill, 1}), "1 1 1 1");
}

TEST(DeployReport, JsonListsEachReplicasCores) {
  EXPECT_EQ(
      Reported({MakeNode("a", "cpu: 3"), MakePod("web", "cpu: 1.3"), {.pin_cpus = true}}, 2, Format::kJson),
      R"({"total":2,"nodes":[{"node":"a","existing":0,"capacity":2,"limitedBy":"cpu","reason":"Insufficient cpu",)"
      R"("added":2,"cpus":[{"0":100,"1":30},{"1":30,"2":100}]}]})"
      "\n");
}

TEST(DeployReport, ManifestsHoldTheirRoomAndCoresWhenReadBack) {
  const std::string node = MakeNode("a", "cpu: 5") + MakePod("web-1").On("a");
  const std::string workload =
      MakePod("web", "cpu: 1.6").Labels("version: 2").Container("env: [{name: PORT, value: '80'}]");
  const std::string yaml = Reported({node, workload, {.pin_cpus = true}}, 2, Format::kYaml);
  EXPECT_THAT(yaml, AllOf(HasSubstr("name: web-2\n"), HasSubstr("name: web-3\n"), HasSubstr("version: \"2\""),
                          HasSubstr("value: \"80\"")));
  TestFleet after(node + yaml, workload, {.pin_cpus = true});
  const NodeCapacity row = MeasureCapacity(after.workloads[0]).nodes[0];
  EXPECT_EQ(row.existing, 2);
  EXPECT_EQ(row.limited_by, "CpuPinning");
  EXPECT_EQ(row.capacity, 0);
}

TEST(DeployReport, UnquotedValuesKeepTheirMeaning) {
  const std::string workload =
      MakePod("web").Spec("hostPID: yes, hostname: 'no', volumes: [{name: a-b, secret: {defaultMode: 0644}}]");
  EXPECT_THAT(Reported({MakeNode("a"), workload}, 1, Format::kYaml),
              AllOf(HasSubstr("hostPID: yes\n"), HasSubstr("hostname: \"no\"\n"), HasSubstr("defaultMode: 0644\n")));
}

TEST(DeployReport, ACopyOfAStoredPodDropsWhatItsNodeGaveIt) {
  const std::string stored =
      MakePod("web")
          .On("gone")
          .OwnedBy("ReplicaSet", "web")
          .Metadata(
              R"(uid: u1, annotations: {note: kept, scheduling.koordinator.sh/resource-status: '{"cpuset": "3"}'})");
  EXPECT_THAT(
      Reported({MakeNode("a"), stored}, 1, Format::kYaml),
      AllOf(HasSubstr("nodeName: a\n"), HasSubstr("note: kept"), Not(HasSubstr("cpuset")), Not(HasSubstr("uid"))));
}

TEST(DeployReport, APodWhoseVolumeWaitsIsLeftToTheSchedulerOnItsNode) {
  const std::string cluster =
      MakeNode("a", "cpu: 2") + MakeNode("b", "cpu: 64") +
      MakeObject("StorageClass", "disk", "provisioner: csi.example, volumeBindingMode: WaitForFirstConsumer");
  const std::string yaml =
      Reported({cluster, MakeWorkload("StatefulSet", "db", 1, "cpu: 1", "", kDataClaimTemplate)}, 2, Format::kYaml);
  EXPECT_EQ(TestCluster(cluster + yaml).Schedule(), (std::map<std::string, std::string>{{"db-0", "b"}, {"db-1", "a"}}));
}

}  // namespace
}  // namespace stowage::test
