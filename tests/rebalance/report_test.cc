#include <gmock/gmock.h>

#include "rebalance/scenario.h"
#include "report/rebalance_report.h"

namespace stowage::test {
namespace {

Plan SmallPlan() {
  return PlanFor(TenCores("hot") + TenCores("idle") + Ballast(60, "hot") + Replica("web", 20, "hot"),
                 Running("LowNodeUtilization", kCpuBand));
}

TEST(RebalanceReport, TheTableShowsNodesMovesAndKeptPods) {
  std::string text;
  Output out(Format::kTable, false, [&](std::string_view more) { text += more; }, {.columns = 100});
  PrintPlan(Cluster(Snapshot()), SmallPlan(), out);
  EXPECT_EQ(text, R"(LowNodeUtilization, by requested resources
  under: at most 20% cpu; over: above 70% cpu

  NODE   LOAD          CPU         CLASS       MOVES   WHY
  hot    ██████░░··    80% → 60%   over → ok      -1   cpu 80% > 70%
  idle   ▓▓········     0% → 20%   under          +1   cpu 0% ≤ 20%

Moves
  POD           FROM   TO     NOTE
  default/web   hot    idle   the only replica: down until it is replaced

Kept
  default/ballast-hot
    it has no owner to replace it

The input has no owner with a pod template for some pods, so their replacements are taken to be
copies of them. `stowage snapshot` keeps the templates of Kubernetes' own controllers.

1 move, landings predicted; 1 pod kept. Overutilized nodes: 1 → 0 of 2.
)");
}

TEST(RebalanceReport, TheJsonHasMovesAndClasses) {
  std::string text;
  Output out(Format::kJson, false, [&](std::string_view more) { text += more; });
  WritePlan(SmallPlan(), nullptr, out);
  Unwrap(out.Finish());
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  EXPECT_THAT(text, testing::HasSubstr(
                        R"("pod":"default/web","from":"hot","to":"idle","strategy":"LowNodeUtilization","wave":1)"));
  EXPECT_THAT(text, testing::HasSubstr(R"("underutilized":["idle"],"overutilized":["hot"])"));
}

TEST(RebalanceReport, ANoteNamesASchedulerWithNoProfile) {
  const Plan plan = PlanFor(
      TenCores("hot") + TenCores("idle") + Ballast(60, "hot") + Replica("web", 20, "hot").Spec("schedulerName: other"),
      Running("LowNodeUtilization", kCpuBand));
  EXPECT_THAT(plan.moves, testing::IsEmpty());
  EXPECT_THAT(plan.notes, testing::Contains(testing::HasSubstr("the scheduler other")));
}

}  // namespace
}  // namespace stowage::test
