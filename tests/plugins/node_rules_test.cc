#include "support/test_cluster.h"

namespace stowage::test {
namespace {

using Points = std::map<std::string, int>;

std::string RequiredNodes(std::string_view terms) {
  return fmt::format(
      "affinity: {{nodeAffinity: {{requiredDuringSchedulingIgnoredDuringExecution: {{nodeSelectorTerms: [{}]}}}}}}",
      terms);
}

TEST(NodeAffinity, KeepsTheNodesThatMatch) {
  const std::string nodes =
      MakeNode("a").Labels("disk: ssd, gen: 3") + MakeNode("b").Labels("disk: hdd, gen: 12") + MakeNode("c");
  const std::pair<std::string, Names> cases[] = {
      {"nodeSelector: {disk: ssd}", {"a"}},
      {RequiredNodes("{matchExpressions: [{key: disk, operator: NotIn, values: [ssd]}]}"), {"b", "c"}},
      {RequiredNodes("{matchExpressions: [{key: disk, operator: DoesNotExist}]}"), {"c"}},
      {RequiredNodes("{matchExpressions: [{key: gen, operator: Gt, values: [7]}]}"), {"b"}},
      {RequiredNodes("{matchExpressions: [{key: gen, operator: Lt, values: [7]}]}, {matchFields: [{key: metadata.name, "
                     "operator: In, values: [c]}]}"),
       {"a", "c"}},
      {RequiredNodes("{}"), {}},
      {"nodeSelector: {disk: ssd}, " + RequiredNodes("{matchExpressions: [{key: gen, operator: In, values: [12]}]}"),
       {}},
  };
  for (const auto& [spec, feasible] : cases)
    EXPECT_EQ(TestCluster(nodes + MakePod("p").Spec(spec)).Feasible("p"), feasible) << spec;
}

TEST(NodeAffinity, APodBoundToOneNameReportsOnlyThatNode) {
  TestCluster cluster(
      MakeNode("a") + MakeNode("b").Taint("x") + MakeNode("c") +
      MakePod("p", "cpu: 9").Spec(RequiredNodes("{matchFields: [{key: metadata.name, operator: In, values: [a]}]}")));
  EXPECT_EQ(cluster.Message("p"),
            "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) didn't satisfy plugin(s) [NodeAffinity].");
}

TEST(NodeAffinity, ScoresThePodsAndTheProfilesPreferencesTogether) {
  const auto prefer = [](int weight, std::string_view key) {
    return fmt::format(
        "{{preferredDuringSchedulingIgnoredDuringExecution: [{{weight: {}, preference: "
        "{{matchExpressions: [{{key: {}, operator: Exists}}]}}}}]}}",
        weight, key);
  };
  TestCluster cluster(MakeNode("a").Labels("x: 1, z: 1") + MakeNode("b").Labels("z: 1") + MakeNode("c") +
                          MakePod("p").Spec("affinity: {nodeAffinity: " + prefer(20, "x") + "}"),
                      WithArgs("NodeAffinity", "addedAffinity: " + prefer(10, "z")));
  EXPECT_EQ(cluster.Scores("p", "NodeAffinity"), (Points{{"a", 200}, {"b", 66}, {"c", 0}}));
}

TEST(TaintToleration, NeedsEveryHardTaintTolerated) {
  const std::string nodes = MakeNode("db").Taint("dedicated", "NoSchedule", "db") +
                            MakeNode("dying").Taint("x", "NoExecute") + MakeNode("off").Spec("unschedulable: true") +
                            MakeNode("spot").Taint("spot", "PreferNoSchedule");
  const std::pair<const char*, Names> cases[] = {
      {"", {"spot"}},
      {"{key: dedicated, value: db}", {"db", "spot"}},
      {"{key: dedicated, value: ml}", {"spot"}},
      {"{key: x, operator: Exists, effect: NoSchedule}", {"spot"}},
      {"{operator: Exists}", {"db", "dying", "off", "spot"}},
  };
  for (const auto& [toleration, feasible] : cases) {
    EXPECT_EQ(TestCluster(nodes + MakePod("p").Spec(fmt::format("tolerations: [{}]", toleration))).Feasible("p"),
              feasible)
        << toleration;
  }
  EXPECT_EQ(TestCluster(nodes + MakeNode("plain") + MakePod("p")).Scores("p", "TaintToleration"),
            (Points{{"plain", 300}, {"spot", 0}}));
}

TEST(NodePorts, RejectsOnlyRealClashes) {
  const struct {
    const char *held, *wanted;
    bool fits;
  } cases[] = {{"hostPort: 53", "hostPort: 53, protocol: TCP", false},
               {"hostPort: 53", "hostPort: 53, protocol: UDP", true},
               {"hostPort: 53, hostIP: 0.0.0.0", "hostPort: 53, hostIP: 127.0.0.1", false},
               {"hostPort: 53, hostIP: 127.0.0.2", "hostPort: 53, hostIP: 127.0.0.1", true},
               {"containerPort: 53", "hostPort: 53", true}};
  for (const auto& c : cases) {
    TestCluster cluster(MakeNode("a") + MakePod("holder").On("a").Container(fmt::format("ports: [{{{}}}]", c.held)) +
                        MakePod("p").Container(fmt::format("ports: [{{{}}}]", c.wanted)));
    EXPECT_EQ(!cluster.Feasible("p").empty(), c.fits) << c.held << " and " << c.wanted;
  }
  const auto on_host = [](const char* name) {
    return MakePod(name).Spec("hostNetwork: true").Container("ports: [{containerPort: 80}]");
  };
  EXPECT_EQ(TestCluster(MakeNode("a") + on_host("p") + on_host("q")).Schedule().size(), 1U);
}

TEST(ImageLocality, ScalesAnImageByHowManyNodesHaveIt) {
  TestCluster cluster(MakeNode("a").Status("images: [{names: ['registry:5000/app:latest'], sizeBytes: 1048576000}]") +
                      MakeNode("b") + MakePod("p").Container("image: 'registry:5000/app'"));
  EXPECT_EQ(cluster.Scores("p", "ImageLocality"), (Points{{"a", 48}, {"b", 0}}));
}

TEST(NodeName, KeepsATemplatesReplicasOnItsNode) {
  TestCluster cluster(MakeNode("a") + MakeNode("b") +
                      MakeObject("Job", "j", "spec: {template: {spec: {nodeName: b, containers: [{}]}}}"));
  EXPECT_EQ(cluster.Feasible("j-1"), Names{"b"});
}

}  // namespace
}  // namespace stowage::test
