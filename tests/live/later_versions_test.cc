// What only a live scheduler does differently after 1.34.

#include "live/scheduling/resizing_task.h"
#include "live/test_daemon.h"
#include "support/versions.h"

namespace stowage {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Has the pod "waiting", which fills the node "n" and needs a volume provisioned.
class WithWaitingPod : public TestDaemon {
 public:
  explicit WithWaitingPod(std::string_view version) : TestDaemon(test::AsOf(version)) {
    Set(MakeNode("n", 1));
    Set(Make("StorageClass", "s",
             R"("provisioner": "disks.example.com", "volumeBindingMode": "WaitForFirstConsumer")"));
    Set(Make("PersistentVolumeClaim", "data", R"("spec": {"storageClassName": "s"})"));
    StartScheduling();
    Set(pod);
  }

  std::vector<std::string> Writes() { return writer.AnswerAll(RequestPriority::kUrgent); }

  Pod pod = MakePod("waiting", 1, R"("volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}])");
};

TEST(From135, APodThatWaitsForVolumesIsNominatedFirstAndClearedOnFailure) {
  EXPECT_THAT(WithWaitingPod("1.34").Writes(), ElementsAre(HasSubstr("selected-node")));

  WithWaitingPod daemon("1.35");
  EXPECT_THAT(daemon.Writes(),
              ElementsAre(AllOf(HasSubstr("waiting/status"), HasSubstr(R"("nominatedNodeName":"n")"))));
  daemon.pod.status.nominated_node = "n";
  daemon.Set(daemon.pod);
  EXPECT_THAT(daemon.writer.Answer(RequestPriority::kUrgent, {403}), HasSubstr("selected-node"));
  daemon.Set(daemon.MakePod("plain", 1));
  EXPECT_THAT(daemon.writer.AnswerAll(RequestPriority::kStatus), ElementsAre(HasSubstr(R"("nominatedNodeName":"")")));
  EXPECT_THAT(daemon.Writes(), ElementsAre(HasSubstr("plain/binding")));
}

TEST(From136, AVictimThatStillWaitsForVolumesIsNotDeleted) {
  for (const auto& [version, first_write] : {std::pair("1.35", "PreemptionByScheduler"), {"1.36", "vip/binding"}}) {
    WithWaitingPod daemon(version);
    daemon.Writes();
    daemon.Writes();
    daemon.Set(daemon.MakePod("vip", 1, R"("priority": 10)"));
    daemon.Wait();
    EXPECT_THAT(daemon.Writes(), ElementsAre(HasSubstr(first_write))) << version;
  }
}

// The node has 4 CPUs. Two pods of 1 run beside one of 2 that asks for more.
TEST(From137, ADeferredResizePreemptsJustEnoughOnItsOwnNode) {
  const struct {
    int asked;
    std::string_view spec;
    bool node_allows;
    size_t victims;
  } cases[] = {{3, R"("priority": 10)", true, 1},  {4, R"("priority": 10)", true, 2},
               {5, R"("priority": 10)", true, 0},  {3, R"("priority": 0)", true, 0},
               {3, R"("priority": 10)", false, 0}, {3, R"("priority": 10, "preemptionPolicy": "Never")", true, 0}};
  for (const auto& c : cases) {
    SCOPED_TRACE(fmt::format("{} CPUs, {}", c.asked, c.spec));
    TestDaemon daemon(test::AsOf("1.37", "InPlacePodVerticalScalingSchedulerPreemption=true"));
    Node node = daemon.MakeNode("n", 4);
    node.preempts_for_resizes = c.node_allows;
    daemon.Set(node);
    std::vector<Pod> low = {BoundTo(daemon.MakePod("x", 1), "n"), BoundTo(daemon.MakePod("y", 1), "n")};
    for (const Pod& pod : low) daemon.Set(pod);
    Pod growing = BoundTo(daemon.MakePod("growing", c.asked, c.spec), "n");
    growing.status.resize_deferred = true;
    daemon.Set(growing);
    daemon.runner.Add(std::make_unique<ResizingTask>(daemon.runner.context()));
    daemon.StartScheduling();
    daemon.Wait(1s);
    EXPECT_EQ(daemon.writer.AnswerAll(RequestPriority::kUrgent).size(), c.victims);
    for (const std::string& deletion : daemon.writer.AnswerAll(RequestPriority::kUrgent)) {
      Pod& victim = low[deletion.find("pods/x") == std::string::npos ? 1 : 0];
      victim.meta.terminating = true;
      daemon.Set(victim);
    }
    daemon.Wait(1min);
    EXPECT_THAT(daemon.writer.AnswerAll(RequestPriority::kUrgent), IsEmpty());
  }
}

}  // namespace
}  // namespace stowage
