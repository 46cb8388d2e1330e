#include "base/text.h"
#include "schedule/batch.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

MakePod Running(std::string_view name, std::string_view node, int cpu, int priority, int started_minute = 0) {
  return MakePod(name, fmt::format("cpu: {}", cpu))
      .On(node)
      .Priority(priority)
      .Status(fmt::format("startTime: 2025-01-01T00:{:02}:00Z", started_minute));
}

MakePod Urgent(std::string_view name, int cpu) { return MakePod(name, fmt::format("cpu: {}", cpu)).Priority(100); }

std::string BudgetOfOne() {
  return MakeObject("PodDisruptionBudget", "b", "spec: {maxUnavailable: 1, selector: {matchLabels: {app: web}}}");
}

// "pod@node-victim-victim" for each placement.
std::string Outcome(const std::string& text, bool strict_budgets = false) {
  TestCluster cluster(text, "", {.scheduling = {.strict_budgets = strict_budgets}});
  Names parts;
  for (const Placement& each : SchedulePending(cluster.scheduler()).placements) {
    parts.push_back(cluster.NameOf(each.pod) + "@" + cluster.cluster().nodes().NameOf(each.node));
    for (const std::string& victim : cluster.NamesOf(each.preempted)) parts.back() += "-" + victim;
  }
  return Join(parts, " ");
}

TEST(Preemption, ChoosesUpstreamsVictimsAndNode) {
  const std::string nodes = MakeNode("a") + MakeNode("b");
  const struct {
    const char* name;
    std::string pods;
    const char* outcome;
  } cases[] = {
      {"lowest priority", Running("x", "a", 4, 5) + Running("y", "b", 2, 1) + Running("z", "b", 2, 1) + Urgent("p", 4),
       "p@b-y-z"},
      {"fewest victims", Running("x", "a", 2, 1) + Running("y", "a", 2, 1) + Running("z", "b", 4, 1) + Urgent("p", 4),
       "p@b-z"},
      {"youngest victim", Running("x", "a", 4, 1, 10) + Running("y", "b", 4, 1, 20) + Urgent("p", 1), "p@b-y"},
      {"spares what it can",
       Running("x", "a", 1, 1) + Running("y", "a", 3, 2) + Running("z", "b", 4, 100) + Urgent("p", 3), "p@a-y"},
      {"never an equal", Running("x", "a", 4, 100) + Running("y", "b", 4, 100) + Urgent("p", 1), ""},
      {"preemptionPolicy",
       Running("x", "a", 4, 1) + Running("y", "b", 4, 1) + Urgent("p", 1).Spec("preemptionPolicy: Never"), ""},
      {"for a port",
       Running("x", "a", 1, 1).Container("ports: [{hostPort: 80}]") + Running("y", "a", 1, 0) +
           Running("z", "b", 4, 100) + Urgent("p", 1).Container("ports: [{hostPort: 80}]"),
       "p@a-x"},
      {"a later pod uses the room left over",
       Running("x", "a", 4, 1) + Running("y", "b", 4, 100) +
           MakePod("polite", "cpu: 1").Priority(200).Spec("preemptionPolicy: Never") + Urgent("p", 1),
       "p@a-x polite@a"},
  };
  for (const auto& c : cases) EXPECT_EQ(Outcome(nodes + c.pods), c.outcome) << c.name;
}

// Reported as kubernetes#91492.
TEST(Preemption, TwoPreemptorsCannotSpendOneAllowance) {
  const std::string text = MakeNode("a") + MakeNode("b") + MakeNode("c") + BudgetOfOne() +
                           Running("web-1", "a", 4, 1, 1).Labels("app: web") +
                           Running("web-2", "b", 4, 1, 2).Labels("app: web") + Running("loose", "c", 4, 50) +
                           Urgent("p", 4) + Urgent("q", 4);
  EXPECT_EQ(Outcome(text), "p@b-web-2 q@c-loose");
  EXPECT_EQ(Outcome(text + Urgent("r", 4)), "p@b-web-2 q@c-loose r@a-web-1");
  EXPECT_EQ(Outcome(text + Urgent("r", 4), true), "p@b-web-2 q@c-loose");
}

TEST(Preemption, ANominatedNodeIsHeldAndTriedFirst) {
  const std::string nominee = MakePod("nominee", "cpu: 3").Priority(10).Status("nominatedNodeName: a");
  const std::string nodes = MakeNode("a") + MakeNode("b", "cpu: 64, memory: 128Gi");
  TestCluster cluster(nodes + nominee + MakePod("equal", "cpu: 2").Priority(10) +
                      MakePod("higher", "cpu: 2").Priority(11));
  EXPECT_EQ(cluster.Feasible("equal"), Names{"b"});
  EXPECT_EQ(cluster.Feasible("higher"), (Names{"a", "b"}));
  EXPECT_EQ(Outcome(nodes + nominee), "nominee@a");
}

TEST(Preemption, ANomineeWaitsForItsVictimsRatherThanTakingMore) {
  const std::string text =
      MakeNode("a") + MakeNode("b") + Running("other", "b", 4, 0) +
      Running("going", "a", 4, 1)
          .Metadata("deletionTimestamp: 2025-01-01")
          .Status("conditions: [{type: DisruptionTarget, status: 'True', reason: PreemptionByScheduler}]") +
      Urgent("p", 4).Status("nominatedNodeName: a");
  TestCluster cluster(text);
  EXPECT_EQ(cluster.scheduler().Decide(cluster.PodNamed("p")).kind, Decision::Kind::kAwaitsVictims);
  EXPECT_EQ(Outcome(text), "p@a-going");
}

}  // namespace
}  // namespace stowage::test
