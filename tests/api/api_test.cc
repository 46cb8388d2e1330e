#include <gmock/gmock.h>
#include <stowage/stowage.h>

#include <algorithm>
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

// Throws where the pod's label says.
class Throwing final : public Plugin {
  std::optional<std::string> Filter(const PodView& pod, const NodeView& node) override {
    if (pod.Label("throws") == node.Name()) throw std::runtime_error("bad filter");
    if (pod.Label("throws") == "a number") throw 7;
    return std::nullopt;
  }
  int Score(const PodView& pod, const NodeView& /*node*/) override {
    if (pod.Label("throws") == "score") throw std::runtime_error("bad score");
    return 0;
  }
};

TEST(Api, AnExceptionInAPluginFailsThatPodOnly) {
  std::string text(kTwoNodes);
  int serial = 0;
  for (const char* label : {"cheap", "a number", "score"}) {
    text += "---\n{kind: Pod, metadata: {name: p" + std::to_string(serial++) + ", labels: {throws: " + label +
            "}}, spec: {priority: 5, containers: [{name: c}]}}\n";
  }
  const auto make = [](std::string_view /*args_json*/) { return std::make_unique<Throwing>(); };
  const ScheduleResult result = Scheduler(Cluster::Parse(text), {.plugins = {{"Throwing", make}}}).Schedule();
  EXPECT_EQ(result.placements.size(), 2U);
  ASSERT_EQ(result.unschedulable.size(), 3U);
  EXPECT_EQ(result.unschedulable[0].reason, "running \"Throwing\" filter plugin: bad filter");
  EXPECT_THAT(result.unschedulable[1].reason, HasSubstr("other than a std::exception"));
  EXPECT_EQ(result.unschedulable[2].reason, "running \"Throwing\" filter plugin: while scoring: bad score");
}

TEST(Api, MainRunsACommandWithTheUsersPlugins) {
  std::vector<std::string> words = {"mine", "schedule", "-f", "examples/cluster.yaml", "-f", "examples/release.yaml"};
  std::vector<char*> argv(words.size());
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  const auto run = [&](const PluginFactory& make) {
    return Main(static_cast<int>(argv.size()), argv.data(), {{"Mine", make}});
  };
  testing::internal::CaptureStdout();
  EXPECT_EQ(run([](std::string_view /*args_json*/) { return std::make_unique<Thrifty>(); }), 0);
  EXPECT_THAT(testing::internal::GetCapturedStdout(), HasSubstr("over half"));
  EXPECT_EQ(run([](std::string_view /*args_json*/) -> std::unique_ptr<Plugin> { throw Error("no such args"); }), 2);
}

TEST(Api, AnswersAsTheVersionThatIsAskedForOrFound) {
  const std::string text = "{kind: Node, metadata: {name: a}, status: {nodeInfo: {kubeletVersion: v1.32.3-eks-1a2b}}}";
  EXPECT_EQ(Cluster::Parse(text).KubernetesVersion(), "1.32.3");
  EXPECT_EQ(Cluster::Parse(text, {.kubernetes_version = "1.36"}).KubernetesVersion(), "1.36");
  EXPECT_THAT([&] { Cluster::Parse(text, {.feature_gates = "Nope=true"}); }, ThrowsMessage<Error>(HasSubstr("Nope")));
}

TEST(Api, PlansARebalance) {
  const RebalancePlan plan = Scheduler(Cluster::Load({"examples/cluster.yaml"})).Plan("examples/policy.yaml");
  ASSERT_FALSE(plan.moves.empty());
  EXPECT_EQ(plan.moves[0].from, "general-a1");
  EXPECT_THAT(plan.moves[0].to, HasSubstr("general-"));
}

TEST(Api, PlansAShrinkThatMustSurviveAnOutage) {
  const std::string policy = testing::TempDir() + "shrink.yaml";
  std::ofstream(policy) << R"(
apiVersion: descheduler/v1alpha2
kind: DeschedulerPolicy
profiles:
- name: search
  plugins: {balance: {enabled: [Shrink]}}
  pluginConfig: [{name: Shrink, args: {iterations: 100, survive: node}}]
)";
  EXPECT_THAT(Scheduler(Cluster::Parse(kTwoNodes)).Plan(policy).moves, testing::IsEmpty());
}

TEST(Api, ThrowsOnBadInput) {
  EXPECT_THAT([] { Cluster::Load({"no-such-file"}); }, ThrowsMessage<Error>(HasSubstr("no-such-file")));
  EXPECT_THAT([] { Scheduler(Cluster::Parse(kTwoNodes), {.plugins = {{"NodePorts", nullptr}}}); },
              ThrowsMessage<Error>(HasSubstr("built-in")));
}

}  // namespace
}  // namespace stowage::v1
