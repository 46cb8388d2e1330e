#include "live/rebalancing/rebalancing_task.h"

#include <gmock/gmock.h>

#include <future>
#include <thread>

#include "live/rebalancing/prometheus.h"
#include "live/test_daemon.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;
using Outcome = MoveResult::Outcome;

// Two replicas of one workload must leave the tainted node "old". The scheduler prefers "big" to "small".
class Rebalancing : public testing::Test {
 protected:
  void Start(RebalancingOptions options = {}) {
    options.waits_for_plans = !options.query_prometheus;
    Node old = daemon.MakeNode("old", 8);
    old.taints = {{.key = "retiring"}};
    daemon.Set(old);
    daemon.Set(daemon.MakeNode("big", 8));
    daemon.Set(daemon.MakeNode("small", 2));
    daemon.Set(Web("web-0", "old", true));
    daemon.Set(Web("web-1", "old", true));
    const char* policy =
        "{apiVersion: descheduler/v1alpha2, kind: DeschedulerPolicy, gracePeriodSeconds: 7, "
        "evictionFailureEventNotification: true, profiles: [{name: p, "
        "pluginConfig: [{name: RemovePodsViolatingNodeTaints}], "
        "plugins: {deschedule: {enabled: [RemovePodsViolatingNodeTaints]}}}]}";
    auto owned = std::make_unique<RebalancingTask>(
        daemon.runner.context(), ReadPolicy(OpenMemory(policy), "policy").value(), std::move(options));
    task = owned.get();
    daemon.runner.Add(std::move(owned));
    schedules ? daemon.StartScheduling() : daemon.runner.Start(daemon.now);
    daemon.Wait();
  }

  Pod Web(std::string_view name, std::string_view node, bool ready) {
    Pod pod = BoundTo(daemon.MakePod(name, 1), node);
    pod.meta.owners = {{"ReplicaSet", "web", "uid-web", true}};
    pod.status = {.phase = ready ? Phase::kRunning : Phase::kPending, .ready = ready};
    return pod;
  }

  // Answers the eviction that is waiting, if any, and returns it.
  std::string Answer(int status = 201, std::string body = "") {
    std::string request = daemon.writer.Answer(RequestPriority::kUrgent, {status, std::move(body)});
    daemon.Wait();
    return request;
  }

  void Replace(std::string_view evicted, std::string_view replacement, std::string_view node) {
    daemon.Set(Web(replacement, "", false));
    daemon.Set(Web(replacement, node, true));
    daemon.Remove(Web(evicted, "old", true));
  }

  Cluster& cluster() { return daemon.runner.context().cluster; }

  TestDaemon daemon;
  RebalancingTask* task = nullptr;
  bool schedules = false;
};

TEST_F(Rebalancing, AWaveWaitsForItsReplacementToBeReady) {
  Start();
  EXPECT_THAT(Answer(), AllOf(HasSubstr("POST /api/v1/namespaces/ns/pods/web-0/eviction"),
                              HasSubstr(R"("preconditions":{"uid":"uid-web-0"},"gracePeriodSeconds":7)")));
  daemon.Remove(Web("web-0", "old", true));
  daemon.Set(Web("web-2", "big", false));
  daemon.Wait(1min);
  EXPECT_THAT(Answer(), IsEmpty());
  daemon.Set(Web("web-2", "big", true));
  EXPECT_THAT(Answer(), HasSubstr("web-1/eviction"));
  Replace("web-1", "web-3", task->result().moves.back().move.to);
  EXPECT_TRUE(task->IsFinished());
  EXPECT_EQ(task->result().Count(Outcome::kLanded), 2);
  EXPECT_THAT(daemon.writer.Answer(RequestPriority::kEvents),
              AllOf(HasSubstr("RemovePodsViolatingNodeTaints"), HasSubstr("Descheduled")));
  EXPECT_THAT(daemon.metrics.Text(),
              HasSubstr(R"(descheduler_pods_evicted_total{namespace="ns",node="old",profile="p",result="success",)"
                        R"(strategy="RemovePodsViolatingNodeTaints"} 2)"));
}

TEST_F(Rebalancing, StopsWhenNoReplacementBecomesReady) {
  Start({.wave_timeout = 1min});
  Answer();
  daemon.Wait(61s);
  EXPECT_TRUE(task->IsFinished());
  EXPECT_EQ(task->result().stopped, "no ready replacement came within 60s for ReplicaSet ns/web");
  EXPECT_THAT(Answer(), IsEmpty());
  EXPECT_EQ(cluster().AllPods().size(), 2) << "a stand-in was left behind";
}

TEST_F(Rebalancing, AMissBacksTheWorkloadOff) {
  Start({.interval = 1min});
  Answer();
  Replace("web-0", "web-2", "small");
  EXPECT_EQ(task->result().Count(Outcome::kMissed), 1);
  EXPECT_THAT(daemon.metrics.Text(),
              HasSubstr(R"(stowage_rebalance_misses_total{strategy="RemovePodsViolatingNodeTaints"} 1)"));
  daemon.Wait(RebalanceHistory::kFirstBackOff - 1min);
  EXPECT_THAT(Answer(), IsEmpty());
  daemon.Wait(2min);
  EXPECT_THAT(Answer(), HasSubstr("web-1/eviction"));
}

TEST_F(Rebalancing, EachMoveIsCheckedAgainAtItsTurn) {
  Start();
  Answer();
  daemon.Set(daemon.MakeNode("old", 8));  // The taint is gone.
  Replace("web-0", "web-2", "big");
  EXPECT_THAT(Answer(), IsEmpty());
  EXPECT_TRUE(task->IsFinished());
  EXPECT_EQ(task->result().moves.back().reason, "RemovePodsViolatingNodeTaints no longer needs it to move");
}

TEST_F(Rebalancing, ABudgetsRefusalIsTriedAgainForAWhile) {
  Start();
  EXPECT_THAT(Answer(Response::kThrottled), HasSubstr("web-0"));
  daemon.Wait(11s);
  EXPECT_THAT(Answer(Response::kThrottled), HasSubstr("web-0"));
  EXPECT_TRUE(task->IsFinished());
  EXPECT_EQ(task->result().Count(Outcome::kRefused), 1);
  EXPECT_THAT(daemon.writer.Answer(RequestPriority::kEvents), HasSubstr("EvictionFailed"));
}

TEST_F(Rebalancing, StopsAtAnEvictionWithNoReply) {
  Start();
  Answer(Response::kNone);
  ASSERT_TRUE(task->IsFinished());
  EXPECT_EQ(task->result().error.value().kind, Error::Kind::kUnreachable);
}

TEST_F(Rebalancing, ASteeredMoveHoldsItsRoomForTheReplacement) {
  Start({.mode = PlanMode::kSteered});
  ASSERT_EQ(cluster().nominees().size(), 1) << "the hold must come before the reply";
  daemon.Set(Web("web-2", "", false));
  Answer();
  EXPECT_THAT(cluster().nominees(), testing::ElementsAre(*cluster().FindPod("ns/web-2")));
  EXPECT_EQ(cluster().NominationOf(cluster().nominees()[0]), cluster().nodes().Find("big"));
}

TEST_F(Rebalancing, AHoldEndsByItself) {
  Start({.mode = PlanMode::kSteered});
  Answer();
  daemon.Wait(2min);
  EXPECT_FALSE(task->IsFinished());
  EXPECT_THAT(cluster().nominees(), IsEmpty());
}

TEST_F(Rebalancing, ADryRunWritesNothing) {
  Start({.dry_run = true});
  EXPECT_EQ(task->result().plan.moves.size(), 2);
  EXPECT_THAT(daemon.writer.In(RequestPriority::kUrgent), IsEmpty());
  EXPECT_THAT(daemon.writer.In(RequestPriority::kEvents), IsEmpty());
}

TEST_F(Rebalancing, APodThatComesDuringAPlanIsBoundAtOnce) {
  std::promise<void> go_on;
  const auto wait = [gate = go_on.get_future().share()](const std::stop_token&) -> Result<PrometheusSamples> {
    gate.wait();
    return PrometheusSamples();
  };
  schedules = true;
  Start({.dry_run = true, .query_prometheus = wait});
  daemon.Set(daemon.MakePod("urgent", 8));
  EXPECT_THAT(Answer(), HasSubstr("urgent/binding"));
  EXPECT_FALSE(task->IsFinished());
  go_on.set_value();
  for (; !task->IsFinished(); daemon.Wait()) std::this_thread::yield();
  ASSERT_EQ(task->result().plan.moves.size(), 2);
  EXPECT_EQ(task->result().plan.moves[0].to, "big") << "the plan is of the cluster before \"urgent\" filled that node";
}

TEST_F(Rebalancing, ThePlannersEndStopsItsPlan) {
  const Policy policy;
  bool has_planned = false;
  {
    BackgroundPlanner planner(daemon.runner.context().engine, policy);
    planner.Start({.query_prometheus = [](const std::stop_token& stop) -> Result<PrometheusSamples> {
                     while (!stop.stop_requested()) std::this_thread::yield();
                     return PrometheusSamples();
                   },
                   .on_plan = [&](const Plan&) { has_planned = true; }});
  }
  EXPECT_FALSE(has_planned);
}

TEST_F(Rebalancing, ATurnChecksOneMoveAtMost) {
  for (const char* name : {"web-7", "web-8", "web-9"}) daemon.Set(Web(name, "old", true));
  Start();
  Answer();
  daemon.Set(daemon.MakeNode("old", 8));  // The taint is gone, so the other four moves are skipped.
  Replace("web-0", "web-2", "big");
  for (const size_t skipped : {1, 2, 3}) {
    EXPECT_EQ(task->result().Count(Outcome::kSkipped), skipped);
    EXPECT_EQ(task->Tick(daemon.now), skipped < 3 ? daemon.now : Instant::max());
  }
  EXPECT_EQ(task->result().Count(Outcome::kSkipped), 4);
}

TEST_F(Rebalancing, PlansAgainOnceTheClusterHasDivergedFromThePlan) {
  Start();
  Answer();
  Replace("web-0", "web-2", "big");
  Pod late = Web("late-0", "old", true);
  late.meta.owners = {{"ReplicaSet", "late", "uid-late", true}};
  daemon.Set(late);
  Answer(Response::kNotFound, R"({"reason": "NotFound", "details": {"name": "web-1"}})");
  EXPECT_EQ(task->result().Count(Outcome::kSkipped), 1);
  EXPECT_THAT(Answer(), HasSubstr("late-0/eviction"));
}

TEST_F(Rebalancing, AGateways404IsARefusal) {
  Start();
  Answer(Response::kNotFound, "no route");
  EXPECT_EQ(task->result().Count(Outcome::kRefused), 1);
}

TEST_F(Rebalancing, AHoldIsAsLargeAsTheTemplate) {
  daemon.Set(daemon.Make("ReplicaSet", "web", R"("spec": {"replicas": 2, "selector": {"matchLabels": {"app": "web"}},
      "template": {"metadata": {"labels": {"app": "web"}}, "spec": {"containers": [{"name": "c", "resources": {"requests": {"cpu": 3}}}]}}})"));
  Start({.mode = PlanMode::kSteered});
  ASSERT_EQ(cluster().nominees().size(), 1);
  EXPECT_EQ(cluster().ClassOf(cluster().nominees()[0]).resources.Of(ResourceId::kCpu).requested, 3000);
}

TEST(PrometheusReply, GivesOneValueForEachNode) {
  const auto decode = [](std::string_view samples) {
    const Response reply{200, fmt::format(R"({{"data": {{"resultType": "vector", "result": [{}]}}}})", samples)};
    return DecodeNodeSamples(Field(reply.Json().value()));
  };
  EXPECT_EQ(decode(R"({"metric": {"instance": "a"}, "value": [1.5, "0.25"]})").value().at("a"), 0.25);
  EXPECT_THAT(decode(R"({"metric": {"instance": "a"}, "value": [1.5, "NaN"]})").error().message,
              HasSubstr("from 0 to 1"));
  EXPECT_THAT(decode(R"({"metric": {}, "value": [1.5, "1"]})").error().message, HasSubstr("instance"));
}

}  // namespace
}  // namespace stowage
