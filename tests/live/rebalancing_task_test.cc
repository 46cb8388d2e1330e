#include "live/rebalancing/rebalancing_task.h"

#include <gmock/gmock.h>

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
    daemon.runner.Start(daemon.now);
    daemon.Wait();
  }

  Pod Web(std::string_view name, std::string_view node, bool ready) {
    Pod pod = BoundTo(daemon.MakePod(name, 1), node);
    pod.meta.owners = {{"ReplicaSet", "web", "uid-web", true}};
    pod.status = {.phase = ready ? Phase::kRunning : Phase::kPending, .ready = ready};
    return pod;
  }

  // Answers the eviction that is waiting, if any, and returns it.
  std::string Answer(int status = 201) {
    std::string request = daemon.writer.Answer(RequestPriority::kUrgent, {status});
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
  daemon.Wait(RebalanceHistory::kFirstRest - 1min);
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
