#include "schedule/preemption_message.h"

#include "support/versions.h"

namespace stowage::test {
namespace {

std::string SentenceFor(const std::string& text, const EngineOptions& options = {}, std::string_view config = "") {
  TestCluster cluster(text, config, options);
  const PodId pod = cluster.PodNamed("p");
  const Decision decision = cluster.scheduler().Decide(pod);
  return PreemptionMessage(cluster.scheduler(), pod, decision, cluster.scheduler().Diagnose(pod));
}

TEST(PreemptionMessage, CountsWhyEachNodeIsHopeless) {
  const std::string_view port = "ports: [{containerPort: 80, hostPort: 80}]";
  const std::string text = MakeNode("tainted").Taint("spot") + MakeNode("small", "cpu: 1") + MakeNode("peers") +
                           MakeNode("mixed") + MakeNode("port") + MakePod("a", "cpu: 4").Priority(5).On("peers") +
                           MakePod("b", "cpu: 3").Priority(5).On("mixed") + MakePod("c", "cpu: 1").On("mixed") +
                           MakePod("d").Priority(5).Container(port).On("port") + MakePod("e").On("port") +
                           MakePod("p", "cpu: 2").Priority(5).Container(port);
  const std::string start = "preemption: 0/5 nodes are available: 1 Insufficient cpu, ";
  const std::string ports = "1 node(s) didn't have free ports for the requested pod ports, ";
  EXPECT_EQ(SentenceFor(text), start + "1 No preemption victims found for incoming pod, " + ports +
                                   "2 Preemption is not helpful for scheduling.");
  // Before 1.34 a node that is too small is still tried.
  EXPECT_EQ(SentenceFor(text, AsOf("1.33")), start + "1 Preemption is not helpful for scheduling, " + ports +
                                                 "2 No preemption victims found for incoming pod.");
  EXPECT_EQ(SentenceFor(text, {}, "profiles: [{plugins: {postFilter: {disabled: [{name: '*'}]}}}]"), "");
}

TEST(PreemptionMessage, TellsOfSuccessFrom137AndOfPodsThatMayNotPreempt) {
  const std::string full = MakeNode("a") + MakePod("x", "cpu: 2").On("a") + MakePod("y", "cpu: 2").On("a");
  const std::string text = full + MakePod("p", "cpu: 4").Priority(5);
  EXPECT_EQ(SentenceFor(text, AsOf("1.36")), "");
  EXPECT_EQ(SentenceFor(text, AsOf("1.37")),
            "preemption: found a potential placement for pod on node a, preempting 2 victims");
  EXPECT_EQ(SentenceFor(full + MakePod("p", "cpu: 4").Priority(5).Spec("preemptionPolicy: Never")),
            "preemption: not eligible due to preemptionPolicy=Never.");
}

TEST(ExtenderConfig, IsRefusedWhereKubeSchedulerRefusesIt) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"{prioritizeVerb: p}", "must be positive"},
      {"{bindVerb: b}, {bindVerb: b}", "only one extender may bind"},
      {"{managedResources: [{name: cpu}]}", "must be an extended resource"},
      {"{managedResources: [{name: a.io/x}]}, {managedResources: [{name: a.io/x}]}", "managed twice"},
      {"{tlsConfig: {insecure: true, caFile: ca}}", "contradicts"},
      {"{tlsConfig: {caFil: ca}}", "did you mean \"caFile\""},
      {"{httpTimeout: soon}", "httpTimeout"}};
  for (const auto& [entries, error] : cases)
    EXPECT_THAT(ErrorOf(ConfigOf(fmt::format("extenders: [{}]", entries))), testing::HasSubstr(error));
}

TEST(ExtenderConfig, IgnoredResourcesReplaceTheProfilesAndNeedNoCall) {
  TestCluster cluster(MakeNode("a") + MakePod("theirs", "a.io/x: 1") + MakePod("ours", "a.io/y: 1"),
                      WithArgs("NodeResourcesFit", "ignoredResources: [a.io/y]") +
                          "\nextenders: [{managedResources: [{name: a.io/x, ignoredByScheduler: true}]}]");
  EXPECT_EQ(cluster.Schedule(), (std::map<std::string, std::string>{{"theirs", "a"}}));
}

}  // namespace
}  // namespace stowage::test
