#include <gmock/gmock.h>
#include <stowage/stowage.h>

#include <fstream>

namespace stowage::v1 {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr std::string_view kTwoNodes = R"(
{kind: Node, metadata: {name: cheap, labels: {price: low}}, status: {allocatable: {cpu: 2, pods: 9}}}
---
{kind: Node, metadata: {name: dear}, status: {allocatable: {cpu: 64, pods: 9}}}
---
{kind: Job, metadata: {name: j}, spec: {parallelism: 2, template: {spec: {containers: [{resources: {requests: {cpu: 1}}}]}}}}
)";

// Prefers cheap nodes, and fills no node past half.
class Thrifty final : public Plugin {
  std::optional<std::string> Filter(const PodView& pod, const NodeView& node) override {
    if (2 * (node.Requested("cpu") + pod.Request("cpu")) > node.Allocatable("cpu")) return "over half";
    return std::nullopt;
  }
  int Score(const PodView& /*pod*/, const NodeView& node) override { return node.Label("price") == "low" ? 100 : 0; }
};

TEST(Api, RunsAUsersPluginWithItsArgsAndWeight) {
  std::string args;
  SchedulerOptions options{.config_file = testing::TempDir() + "thrifty.yaml"};
  std::ofstream(options.config_file)
      << "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{"
         "plugins: {score: {enabled: [{name: Thrifty, weight: 5}]}}, pluginConfig: [{name: Thrifty, args: {cap: "
         "2}}]}]}";
  options.plugins["Thrifty"] = [&](std::string_view json) {
    args = json;
    return std::make_unique<Thrifty>();
  };
  Scheduler scheduler(Cluster::Parse(kTwoNodes), options);
  const ScheduleResult result = scheduler.Schedule();
  EXPECT_EQ(args, R"({"cap":2})");
  ASSERT_EQ(result.placements.size(), 2U);
  EXPECT_EQ(result.placements[0].node, "cheap");
  EXPECT_EQ(result.placements[1].node, "dear");
  EXPECT_TRUE(scheduler.Schedule().placements.empty());
}

TEST(Api, PlansARebalance) {
  const RebalancePlan plan = Scheduler(Cluster::Load({"examples/cluster.yaml"})).Plan("examples/policy.yaml");
  ASSERT_FALSE(plan.moves.empty());
  EXPECT_EQ(plan.moves[0].from, "general-a1");
  EXPECT_THAT(plan.moves[0].to, HasSubstr("general-"));
}

TEST(Api, ThrowsOnBadInput) {
  EXPECT_THAT([] { Cluster::Load({"no-such-file"}); }, ThrowsMessage<Error>(HasSubstr("no-such-file")));
  EXPECT_THAT([] { Scheduler(Cluster::Parse(kTwoNodes), {.plugins = {{"NodePorts", nullptr}}}); },
              ThrowsMessage<Error>(HasSubstr("built-in")));
}

}  // namespace
}  // namespace stowage::v1
