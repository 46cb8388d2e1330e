#include "explain/explanation.h"

#include <set>

#include "base/text.h"
#include "controllers/node_copies.h"
#include "controllers/what_if.h"
#include "report/explain_report.h"
#include "support/random_cluster.h"
#include "support/test_cluster.h"
#include "syntax/config_file.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Names FixesFor(const std::string& text) {
  TestCluster cluster(text);
  Names summaries;
  for (const Fix& fix : Explain(cluster.scheduler(), cluster.PodNamed("p")).fixes) summaries.push_back(fix.summary);
  return summaries;
}

// Reported as kubernetes#130427.
TEST(Explain, LeadsWithTheOnePoolThatThePodWasMeantFor) {
  std::string text;
  for (int i = 0; i < 214; ++i)
    text += MakeNode(fmt::format("other-{}", i)).Taint("pool", "NoSchedule", std::to_string(i % 12));
  for (const char* node : {"gpu-1", "gpu-2"})
    text += MakeNode(node, "cpu: 8, example.com/gpu: 4").Taint("pool", "NoSchedule", "gpu");
  TestCluster cluster(text + MakePod("x", "example.com/gpu: 3").On("gpu-1") +
                      MakePod("y", "example.com/gpu: 1").On("gpu-2") +
                      MakePod("p", "example.com/gpu: 4").Spec("tolerations: [{key: pool, value: gpu}]"));
  const Explanation explanation = Explain(cluster.scheduler(), cluster.PodNamed("p"));
  std::string printed;
  Output out(Format::kTable, false, [&](std::string_view part) { printed += part; });
  PrintExplanation(cluster.cluster(), explanation, 5, out);
  EXPECT_EQ(printed, R"(default/p fits on none of 216 nodes.

Nearest nodes
  gpu-2   1 example.com/gpu short (asks 4, 3 of 4 free)
  gpu-1   3 example.com/gpu short (asks 4, 1 of 4 free)

Any one of these makes it fit
  - Lower the example.com/gpu request from 4 to 3: it then fits on gpu-2.
  - Add one node like gpu-2.

Not meant for it (214 nodes)
  214 node(s) had untolerated taint(s), such as other-0
)");
  JsonWriter json;
  WriteExplanation(cluster.cluster(), explanation, json);
  EXPECT_THAT(
      json.Take(),
      HasSubstr(
          R"j({"node":"other-0","feasible":false,"rejections":[{"plugin":"TaintToleration","reason":"node(s) had untolerated taint(s)"},)j"
          R"({"plugin":"NodeResourcesFit","reason":"Insufficient example.com/gpu"}]})"));
}

// Reported as kube-scheduler-simulator#443, whose scores vanish past 256 KiB.
TEST(Explain, GivesEveryNodesScoresAtAnySize) {
  Snapshot snapshot = Unwrap(Load(MakeNode("n") + MakePod("p", "cpu: 1"))).snapshot;
  for (size_t i = 1; i < 3000; ++i)
    snapshot.nodes.push_back(CopyOfNode(snapshot.nodes[0], [](const std::string&) { return false; }, i));
  const auto engine = Unwrap(Engine::Make(std::move(snapshot), Unwrap(ConfigOf(""))));
  JsonWriter json;
  WriteExplanation(engine->cluster(), Explain(engine->scheduler(), PodId{0}), json);
  const std::string text = json.Take();
  EXPECT_GT(text.size(), size_t{256} * 1024);
  const std::vector<Document> parsed = Unwrap(ReadDocuments(OpenMemory(text), "output"));
  EXPECT_EQ(
      DecodeEach(Field(parsed.at(0))["nodes"], [](Field node) { return node["scores"]["NodeResourcesFit"].Int(); }),
      std::vector<std::optional<int64_t>>(3000, 86));
}

TEST(Explain, OffersTheSmallestChange) {
  EXPECT_THAT(FixesFor(MakeNode("a").Taint("spot", "NoSchedule", "yes") + MakePod("p")),
              ElementsAre("Add a toleration for spot=yes:NoSchedule: it then fits on a."));
  EXPECT_THAT(FixesFor(MakeNode("a").Labels("os: linux") + MakePod("p").Spec("nodeSelector: {os: linux, disk: ssd}")),
              ElementsAre("Remove disk=ssd from the nodeSelector: it then fits on a."));
  EXPECT_THAT(
      FixesFor(MakeNode("a").Spec("unschedulable: true").Taint("node.kubernetes.io/unschedulable") + MakePod("p")),
      ElementsAre("Uncordon a."));
  EXPECT_THAT(
      FixesFor(MakeNode("a") +
               MakePod("p", "cpu: 4")
                   .Spec("initContainers: [{name: log, restartPolicy: Always, resources: {requests: {cpu: 500m}}}]")),
      ElementsAre("Lower the cpu request of container main from 4 to 3500m: it then fits on a.",
                  "Add a larger node: like a, with 4500m cpu allocatable."));
  EXPECT_THAT(
      FixesFor(MakeNode("a").Taint("spot") + MakePod("p", "memory: 9Gi")),
      ElementsAre(
          "Add a toleration for spot:NoSchedule, and lower the memory request from 9Gi to 8Gi: it then fits on a."));
  EXPECT_THAT(FixesFor(MakeNode("a") + MakePod("p", "example.com/gpu: 1")), ElementsAre());
}

TEST(Explain, OffersNothingThatTheClusterWouldRefuse) {
  EXPECT_THAT(
      FixesFor(MakeNode("a", "cpu: 2") + MakePod("p", "cpu: 3").Spec("resources: {requests: {cpu: 4}}")),
      ElementsAre(
          "Lower the cpu request of the pod from 4 to 2, and lower the cpu request from 3 to 2: it then fits on a.",
          "Add a larger node: like a, with 4 cpu allocatable."));
  EXPECT_THAT(
      FixesFor(MakeNode("a") +
               MakeObject("CSINode", "a", "spec: {drivers: [{name: ebs.csi.aws.com, allocatable: {count: 0}}]}") +
               MakePod("p").Spec("volumes: [{name: d, awsElasticBlockStore: {volumeID: d}}]")),
      ElementsAre());
}

TEST(Explain, LowersARequestNoFurtherThanItMust) {
  EXPECT_THAT(FixesFor(MakeNode("large", "cpu: 12") + MakeNode("small", "cpu: 9") +
                       MakePod("x", "cpu: 10").On("large") + MakePod("p", "cpu: 11")),
              testing::Contains("Lower the cpu request from 11 to 9: it then fits on small."));
}

Names MovesFor(const std::string& text) {
  Names fixes = FixesFor(text);
  std::erase_if(fixes, [](const std::string& fix) { return !fix.starts_with("Move") && !fix.starts_with("Wait"); });
  return fixes;
}

MakePod Replica(std::string_view name, int cpus, std::string_view node) {
  return MakePod(name, fmt::format("cpu: {}", cpus)).OwnedBy("ReplicaSet", name).On(node);
}

TEST(Explain, MovesOnlyPodsThatHaveSomewhereToGo) {
  const std::string nodes = MakeNode("a") + MakeNode("b", "cpu: 2") + MakePod("p", "cpu: 3");
  const std::string budget = MakeObject("PodDisruptionBudget", "b", "spec: {maxUnavailable: 0, selector: {}}");
  const struct {
    std::string name, pods;
    Names moves;
  } cases[] = {
      {"there is room", Replica("x", 2, "a"), {"Move default/x from a to b."}},
      {"there is none", Replica("x", 2, "a") + Replica("y", 1, "b"), {}},
      {"room for one of two", Replica("x", 2, "a") + Replica("y", 2, "a"), {}},
      {"the first choice is tied to its node",
       Replica("x", 1, "a") + Replica("y", 1, "a").Spec("nodeSelector: {kubernetes.io/hostname: a}"),
       {"Move default/x from a to b."}},
      {"one has an owner", Replica("x", 1, "a") + MakePod("y", "cpu: 1").On("a"), {"Move default/x from a to b."}},
      {"an owner on another node",
       MakeNode("c") + MakePod("x", "cpu: 2").On("a") + Replica("y", 2, "c") + Replica("z", 2, "b"),
       {"Move default/y from c to a."}},
      {"it outranks the pod, and would come back", Replica("x", 2, "a").Priority(5), {}},
      {"another scheduler's", Replica("x", 2, "a").Spec("schedulerName: other"), {}},
      {"leaving anyway",
       Replica("x", 4, "a").Metadata("deletionTimestamp: '2025-01-01T00:00:00Z'"),
       {"Wait for default/x to leave a."}},
      {"guarded",
       Replica("x", 2, "a") + budget,
       {"Move default/x from a to b (its disruption budget allows no eviction now)."}},
  };
  for (const auto& c : cases) EXPECT_EQ(MovesFor(nodes + c.pods), c.moves) << c.name;
}

TEST(Explain, RelaxesAntiAffinityInTheRunningReplicasToo) {
  const auto replica = [](std::string_view name) {
    return MakePod(name).Labels("app: q").Spec(
        "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
        "[{topologyKey: topology.kubernetes.io/zone, labelSelector: {matchLabels: {app: q}}}]}}");
  };
  EXPECT_THAT(FixesFor(MakeNode("a").Zone("1") + replica("x").On("a") + replica("p")),
              ElementsAre("Make the pod anti-affinity on app=q by topology.kubernetes.io/zone preferred, not required, "
                          "and replace the 1 running pod with the old rule: it then fits on a."));
}

// Reported as kubernetes#116118.
TEST(Explain, StopsASpreadCountingTaintedNodesBeforeItToleratesThem) {
  const Names fixes =
      FixesFor(MakeNode("control").Taint("control-plane") + MakeNode("a") + MakePod("x").Labels("app: w").On("a") +
               MakePod("p").Labels("app: w").Spec(
                   "topologySpreadConstraints: [{maxSkew: 1, topologyKey: kubernetes.io/hostname, "
                   "whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: w}}}]"));
  EXPECT_EQ(fixes.at(0), "Set nodeTaintsPolicy for kubernetes.io/hostname to Honor: it then fits on a.");
}

TEST(Explain, RespellsALabelThatNoNodeHas) {
  EXPECT_THAT(
      FixesFor(MakeNode("a").Labels("pool: general") + MakePod("p").Spec("nodeSelector: {pool: genral}")),
      ElementsAre("Change pool=genral, which no node has, to pool=general in the nodeSelector: it then fits on a."));
}

TEST(Explain, NamesEachClaimThatIsNotReady) {
  const std::string rest =
      MakeNode("a") + MakeObject("StorageClass", "gp3", "provisioner: ebs.csi.aws.com") + MakePod("p").Claim("data");
  const auto claim = [](std::string_view name, std::string_view spec) {
    return MakeObject("PersistentVolumeClaim", name, fmt::format("spec: {{{}}}", spec), "uid: u");
  };
  const std::pair<std::string, std::string> cases[] = {
      {claim("date", ""), "Claim data is not in namespace default; did you mean \"date\"?"},
      {claim("data", "storageClassName: gp2"),
       "Claim data asks for StorageClass gp2, which does not exist. Create it, or make the claim again with one of "
       "these: gp3."},
      {claim("data", "storageClassName: gp3"),
       "Claim data waits for ebs.csi.aws.com to provision a volume of StorageClass gp3."},
      {claim("data", ""), "Claim data has no StorageClass, so it waits for a PersistentVolume that has none."},
      {claim("data", "volumeName: pv"), "Claim data names PersistentVolume pv, which was not found."},
  };
  for (const auto& [claims, cause] : cases) {
    TestCluster cluster(rest + claims);
    EXPECT_THAT(Explain(cluster.scheduler(), cluster.PodNamed("p")).causes, ElementsAre(cause));
  }
}

TEST(Explain, SaysThatAPodRunsOnlyIfItDoes) {
  const std::pair<std::string, std::string> cases[] = {
      {"phase: Running", "runs on a"},
      {"phase: Pending, containerStatuses: [{state: {waiting: {reason: ImagePullBackOff}}}]",
       "is scheduled to a and has not started (ImagePullBackOff)"},
      {"phase: Running, containerStatuses: [{state: {waiting: {reason: CrashLoopBackOff}}}]",
       "is on a with a container that waits (CrashLoopBackOff)"},
      {"phase: Failed", "has failed on a"},
  };
  for (const auto& [status, words] : cases)
    EXPECT_EQ(DescribeState(ValueOf<Pod>(DecodeAll("" + MakePod("p").Metadata("uid: u").On("a").Status(status)).at(0))),
              words);
}

TEST(Explain, JudgesARunningPodAsItsReplacement) {
  TestCluster cluster(MakeNode("a") + MakeNode("b", "cpu: 1") + MakePod("p", "cpu: 3").On("a"));
  EXPECT_EQ(cluster.NamesOf(Explain(cluster.scheduler(), cluster.PodNamed("p")).diagnosis.feasible), Names{"a"});
  EXPECT_EQ(cluster.cluster().NodeOf(cluster.PodNamed("p")), cluster.NodeNamed("a"));
}

// Edits the input as a person would, rather than through a Trial.
void ApplyToInput(const Fix& fix, const std::string& node, PodId pod, Snapshot& input) {
  if (fix.spec) input.pods[Index(pod)].spec = *fix.spec;
  for (const PodId replica : fix.replicas) {
    const std::vector<AffinityTerm>& edited = (*fix.spec)->affinity;
    PodSpec spec = *input.pods[Index(replica)].spec;
    std::erase_if(spec.affinity, [&](const AffinityTerm& term) { return !Contains(edited, term); });
    input.pods[Index(replica)].spec = std::move(spec);
  }
  for (const auto& [freed, to] : fix.departures) input.pods[Index(freed)].status.phase = Phase::kSucceeded;
  if (fix.AddsNode()) Unwrap(ApplyWhatIf({.add = {{1, node}}}, DefaultSchema(), input));
  for (Node& each : input.nodes) {
    if (each.meta.name == node + "-new-1") each.allocatable.RaiseTo(fix.allocatable);
    if (fix.kind == Fix::Kind::kUncordon && each.meta.name == node) each.cordoned = false;
  }
}

TEST(Explain, EveryFixWorksOnTheInput) {
  const SchedulerConfig config = Unwrap(ConfigOf(""));
  std::set<Fix::Kind> kinds;
  for (uint64_t seed = 1; seed <= 40; ++seed) {
    const Snapshot input = Unwrap(Load(RandomCluster(seed).Whole(6, 40, 15))).snapshot;
    const auto engine = Unwrap(Engine::Make(input, config));
    for (const PodId pod : PendingInQueueOrder(engine->scheduler())) {
      for (const Fix& fix : Explain(engine->scheduler(), pod).fixes) {
        Snapshot edited = input;
        ApplyToInput(fix, engine->cluster().nodes().NameOf(fix.node), pod, edited);
        EXPECT_EQ(Unwrap(Engine::Make(std::move(edited), config))->scheduler().Decide(pod).kind, Decision::Kind::kFits)
            << "seed " << seed << ", " << input.pods[Index(pod)].meta.name << ": " << fix.summary;
        kinds.insert(fix.kind);
      }
    }
  }
  EXPECT_GE(kinds.size(), 6U) << "the seeds no longer reach most kinds of fix";
}

}  // namespace
}  // namespace stowage::test
