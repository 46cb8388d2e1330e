#include "live/shadow/shadow_task.h"

#include <gmock/gmock.h>

#include "live/test_daemon.h"

namespace stowage {
namespace {

// Two nodes of 4 CPUs, "m" and "n".
class Shadow : public testing::Test, public TestDaemon {
 protected:
  using Counts = std::array<size_t, 4>;  // First, feasible, refused, unjudged.

  Shadow() {
    for (const char* name : {"m", "n"}) {
      Node node = MakeNode(name, 4);
      node.meta.labels = {{"host", name}};
      Set(node);
    }
    auto owned = std::make_unique<ShadowTask>(runner.context());
    task_ = owned.get();
    runner.Add(std::move(owned));
    runner.Start(now);
  }

  Pod Queue(std::string_view name, int cpus, std::string_view spec = "") {
    Pod pod = MakePod(name, cpus, spec);
    pod.meta.labels = {{"app", "web"}};
    Set(pod);
    return pod;
  }
  void Bind(const Pod& pod, std::string_view node) { Set(BoundTo(pod, node)); }
  const BindTally& Tally() { return task_->Conclude(); }

 private:
  ShadowTask* task_ = nullptr;
};

TEST_F(Shadow, GivesEachBindAVerdictAndWritesNothing) {
  Bind(MakePod("born-bound", 0), "n");
  Bind(Queue("best", 2), "m");
  Bind(Queue("worse", 1), "m");
  Bind(Queue("too-much", 2), "m");
  Bind(Queue("foreign", 0, R"("schedulerName": "other")"), "n");
  Wait(std::chrono::seconds(5));
  EXPECT_THAT(metrics.Text(),
              testing::HasSubstr(R"(stowage_shadow_binds_total{profile="default-scheduler",verdict="feasible"} 1)"));
  EXPECT_EQ(Tally().binds, (Counts{1, 1, 1, 1}));
  EXPECT_EQ(Tally().differences.at({BindVerdict::Kind::kRefused, "NodeResourcesFit"}).reason, "Insufficient cpu");
  EXPECT_EQ(Tally().differences.at({BindVerdict::Kind::kFeasible, "NodeResourcesFit"}).pod, "ns/worse");
  for (const RequestPriority priority : kRequestPriorities) EXPECT_TRUE(writer.In(priority).empty());
}

TEST_F(Shadow, BindsThatRacedAreJudgedInTheOrderOfTheQueue) {
  const Pod pods[] = {Queue("a", 1), Queue("b", 1), Queue("c", 1)};
  Bind(pods[2], "m");
  Bind(pods[0], "m");
  Bind(pods[1], "n");
  EXPECT_EQ(Tally().binds, (Counts{3, 0, 0, 0}));
  EXPECT_EQ(Tally().reordered, 1U);
}

TEST_F(Shadow, NoOrderExcusesAnOverfullNode) {
  const Pod pods[] = {Queue("a", 3), Queue("b", 3)};
  Bind(pods[1], "m");
  Bind(pods[0], "m");
  Remove(BoundTo(pods[1], "m"));
  EXPECT_EQ(Tally().binds, (Counts{1, 0, 1, 0}));
}

TEST_F(Shadow, ASkewCountsOnlyIfItOutlastsTheRace) {
  const std::string_view spread = R"("topologySpreadConstraints": [{"topologyKey": "host", "maxSkew": 1,
      "whenUnsatisfiable": "DoNotSchedule", "labelSelector": {"matchLabels": {"app": "web"}}}])";
  const Pod pods[] = {Queue("a", 0, spread), Queue("b", 0, spread), Queue("c", 0, spread)};
  Bind(pods[0], "m");
  Bind(pods[2], "m");
  Bind(pods[1], "n");
  EXPECT_EQ(Tally().binds, (Counts{3, 0, 0, 0}));
  const Pod more[] = {Queue("d", 0, spread), Queue("e", 0, spread)};
  Bind(Queue("f", 0, spread), "n");
  Bind(more[1], "n");
  Bind(more[0], "n");
  EXPECT_EQ(Tally().binds[2], 1U);
}

TEST_F(Shadow, ANomineeTakesItsNodeUnscored) {
  Bind(MakePod("resident", 2), "m");
  Pod pod = MakePod("nominee", 1);
  pod.status.nominated_node = "m";
  Set(pod);
  Bind(pod, "m");
  EXPECT_EQ(Tally().binds, (Counts{1, 0, 0, 0}));
}

}  // namespace
}  // namespace stowage
