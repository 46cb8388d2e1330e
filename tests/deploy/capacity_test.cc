#include "deploy/capacity.h"

#include "deploy/idle_node.h"
#include "deploy/set_capacity.h"
#include "deploy/test_fleet.h"
#include "support/random_cluster.h"
#include "syntax/config_file.h"
#include "syntax/json_writer.h"

namespace stowage::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

// "3 cpu" for each node.
Names RowsOf(const Capacity& capacity) {
  Names rows;
  for (const NodeCapacity& row : capacity.nodes) rows.push_back(fmt::format("{} {}", row.capacity, row.limited_by));
  return rows;
}

Names CapacityRows(const std::string& cluster, const std::string& workload, const PinningOptions& pinning = {}) {
  return RowsOf(MeasureCapacity(TestFleet(cluster, workload, pinning).workloads[0]));
}

TEST(Capacity, NamesWhatRunsOutOnEachNode) {
  const std::string cluster = MakeNode("a", "cpu: 2, memory: 8Gi") + MakeNode("b", "cpu: 8, memory: 3Gi") +
                              MakeNode("c", "cpu: 8, memory: 8Gi, pods: 2") + MakeNode("d").Taint("x") + MakeNode("e") +
                              MakePod("hog", "cpu: 5").On("e");
  EXPECT_THAT(CapacityRows(cluster, MakePod("web", "cpu: 500m, memory: 1Gi")),
              ElementsAre("4 cpu", "3 memory", "2 pods", "0 TaintToleration", "0 cpu"));
}

TEST(Capacity, AWorkloadWithNoRequestsIsBoundByPodSlotsHoweverMany) {
  EXPECT_THAT(CapacityRows(MakeNode("a", "pods: 100000000"), MakePod("web")), ElementsAre("100000000 pods"));
}

TEST(Capacity, CountsExistingReplicasByNamespaceAndLabels) {
  TestFleet fleet(MakeNode("a") + MakePod("own").On("a").Labels("app: web, extra: x") +
                      MakePod("other/far").On("a").Labels("app: web") + MakePod("db").On("a").Labels("app: db") +
                      MakePod("done").On("a").Labels("app: web").Status("phase: Succeeded"),
                  MakePod("web").Labels("app: web") + MakePod("unlabelled"));
  EXPECT_EQ(MeasureCapacity(fleet.workloads[0]).nodes[0].existing, 1);
  EXPECT_EQ(MeasureCapacity(fleet.workloads[1]).nodes[0].existing, 0);
}

TEST(Capacity, HonoursRulesBetweenReplicas) {
  const std::string cluster = MakeNode("a", "cpu: 2").Zone("x") + MakeNode("b", "cpu: 9").Zone("y");
  EXPECT_THAT(CapacityRows(cluster, MakePod("web").Container("ports: [{containerPort: 80, hostPort: 80}]")),
              ElementsAre("1 NodePorts", "1 NodePorts"));
  EXPECT_THAT(CapacityRows(cluster, MakeWorkload("Deployment", "web", 1, "cpu: 1", kWebApartByHost)),
              ElementsAre("1 InterPodAffinity", "1 InterPodAffinity"));
  EXPECT_THAT(CapacityRows(cluster, MakeWorkload("Deployment", "web", 1, "cpu: 1", kWebSpreadByZone)),
              ElementsAre("2 cpu", "3 PodTopologySpread"));
}

TEST(Capacity, GivesEachReplicaItsOwnClaims) {
  const std::string workload = MakeWorkload("StatefulSet", "db", 1, "cpu: 1", "", kDataClaimTemplate);
  const std::string attachable =
      MakeNode("a") + MakeObject("StorageClass", "disk", "provisioner: csi.example") +
      MakeObject("CSINode", "a", "spec: {drivers: [{name: csi.example, allocatable: {count: 3}}]}");
  EXPECT_THAT(CapacityRows(attachable, workload), ElementsAre("3 NodeVolumeLimits"));
  for (const char* mode : {"Immediate", "WaitForFirstConsumer"}) {
    std::string cluster = MakeNode("a") + MakeObject("StorageClass", "disk",
                                                     fmt::format("provisioner: kubernetes.io/no-provisioner, "
                                                                 "volumeBindingMode: {}",
                                                                 mode));
    for (const char* name : {"v1", "v2"}) {
      cluster += MakeObject("PersistentVolume", name,
                            "spec: {storageClassName: disk, capacity: {storage: 1Gi}, accessModes: [ReadWriteOnce]}");
    }
    EXPECT_THAT(CapacityRows(cluster, workload), ElementsAre("2 VolumeBinding")) << mode;
  }
}

TEST(Capacity, LeavesTheRoomHeldForANominee) {
  EXPECT_THAT(
      CapacityRows(MakeNode("a") + MakePod("due", "cpu: 3").Status("nominatedNodeName: a"), MakePod("web", "cpu: 1")),
      ElementsAre("1 cpu"));
}

// A filter that says nothing of its placement scope.
struct FivePodsInAll final : Plugin, FilterPlugin {
  static constexpr std::string_view kName = "FivePodsInAll";

  explicit FivePodsInAll(const PluginContext& /*context*/) {}
  void Filter(const PodClass& pod, FeasibleNodes& feasible) override {
    if (pod.placed.size() >= 5) feasible.RejectAll({"five is enough"});
  }
};

TEST(Capacity, IsRightForAFilterThatItDoesNotKnow) {
  EngineOptions options;
  options.registry.push_back(RegistrationOf<FivePodsInAll>());
  TestFleet fleet(MakeNode("a") + MakeNode("b"), MakePod("web"), {}, options);
  EXPECT_EQ(MeasureCapacity(fleet.workloads[0]).total, 5);
}

TEST(Capacity, PinnedCoresCanRunOutBeforeCpuDoes) {
  EXPECT_THAT(CapacityRows(MakeNode("a", "cpu: 5"), MakePod("web", "cpu: 1.6"), {.pin_cpus = true}),
              ElementsAre("2 CpuPinning"));
}

TEST(Capacity, RefusesWhatItCannotCount) {
  const struct {
    std::string workload;
    PinningOptions pinning;
    std::string message;
  } cases[] = {
      {MakePod("web"), {.pin_cpus = true}, "set resources.requests.cpu"},
      {MakePod("web", "cpu: 5m"), {.pin_cpus = true}, "finer than one piece"},
      {MakePod("web", "cpu: 1"), {.share_base = 0}, "--share-base is 0"},
      {MakePod("web", "cpu: 1"), {.max_share = -2}, "--max-share is -2"},
      {MakePod("web").Spec("schedulerName: volcano"), {}, "no profile for scheduler name volcano"},
      {MakePod("web").Spec("priorityClassName: gold"), {}, "no PriorityClass \"gold\""},
  };
  for (const auto& c : cases) {
    EXPECT_THAT([&] { TestFleet(MakeNode("a"), c.workload, c.pinning); },
                ThrowsMessage<std::runtime_error>(HasSubstr(c.message)));
  }
}

TEST(Capacity, SchedulingTheTotalPlacesThemAllAndOneMoreFails) {
  int64_t spanning = 0;
  int64_t pinned = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    RandomCluster random(seed);
    const std::string cluster = random.Whole(6, 12, 0);
    const bool pins = seed % 4 == 0;
    const std::string workload = pins ? MakePod("new", fmt::format("cpu: {}00m", 3 + seed)) : random.Pod("new", "");
    TestFleet fleet(cluster, workload, {.pin_cpus = pins, .max_share = random.Below(4) - 1});
    Replicas& replicas = fleet.workloads[0];
    const Capacity capacity = MeasureCapacity(replicas);
    (capacity.spans_nodes ? spanning : pinned) += capacity.spans_nodes || pins ? capacity.total : 0;

    Trial trial(fleet.cluster());
    for (int64_t i = 0; i <= capacity.total; ++i) {
      const PodId pod = replicas.Add(trial, i);
      const Decision decision = fleet.engine->scheduler().Decide(pod);
      ASSERT_EQ(decision.kind == Decision::Kind::kFits, i < capacity.total) << i;
      if (i < capacity.total) trial.Place(pod, decision.node, decision.allocation);
    }
  }
  EXPECT_GT(spanning, 0);
  EXPECT_GT(pinned, 0);
}

// What the vectors' `expected` would say.
std::string CountByMemory(Field input) {
  std::string cluster;
  for (const Field node : input["nodes"].Items()) {
    cluster += MakeNode(node["name"].Text(),
                        fmt::format("cpu: {}, memory: {}, pods: 1G", node["cpus"].Text(), node["memory"].Text()));
  }
  const std::string workload =
      MakePod("web", fmt::format("cpu: {}, memory: {}", input["cpu"].Text(), input["memory"].Text()));
  if (!Load(workload)) return R"({"error":"invalid"})";
  TestFleet fleet(cluster, workload);
  if (!fleet.workloads[0].SelectByMemory()) return R"({"error":"invalid"})";
  const Capacity capacity = MeasureCapacity(fleet.workloads[0]);
  if (capacity.total == 0) {
    const bool passed_gate = std::ranges::count(capacity.nodes, "memory", &NodeCapacity::limited_by) > 0;
    return fmt::format(R"({{"error":"insufficient-{}"}})", passed_gate ? "memory" : "cpu");
  }
  JsonWriter json;
  json.BeginObject().BeginObject("capacity");
  for (const NodeCapacity& row : capacity.nodes) {
    if (row.capacity > 0) json.Member(fleet.cluster().nodes().NameOf(row.node), row.capacity);
  }
  return json.EndObject().Member("total", capacity.total).EndObject().Take();
}

TEST(Capacity, ByMemoryMatchesEveryVector) {
  const std::vector<Document> vectors = Unwrap(ReadDocuments("tests/deploy/vectors/memory-capacity.jsonl"));
  ASSERT_EQ(vectors.size(), 120);
  for (const Document& vector : vectors) {
    EXPECT_EQ(CountByMemory(Field(vector)["input"]), JsonWriter().Value(Field(vector)["expected"]).Take());
  }
}

std::pair<std::string, int64_t> MostIdleOf(const std::string& manifests) {
  const Cluster cluster(Unwrap(Load(manifests)).snapshot);
  CpuTopologyReader reader(cluster);
  const std::optional<IdleNode> idle = FindMostIdle(reader, cluster.nodes().all(), {});
  return idle ? std::pair(cluster.nodes().NameOf(idle->node), idle->pieces) : std::pair(std::string(), int64_t{0});
}

TEST(IdleNode, MatchesEveryVector) {
  const std::vector<Document> vectors = Unwrap(ReadDocuments("tests/deploy/vectors/idle-node.jsonl"));
  ASSERT_EQ(vectors.size(), 100);
  for (const Document& vector : vectors) {
    std::string manifests;
    for (const Field node : Field(vector)["input"]["nodes"].Items()) {
      manifests += MakeNode(node["name"].Text())
                       .Metadata(fmt::format("annotations: {{stowage/cpu-pieces: '{}'}}",
                                             JsonWriter().Value(node["cores"]).Take()));
    }
    const Field expected = Field(vector)["expected"];
    EXPECT_EQ(MostIdleOf(manifests), std::pair(expected["node"].String(), *expected["pieces"].Int()));
  }
}

TEST(IdleNode, CountsWhatUnpinnedPodsRequest) {
  const std::string big = MakeNode("big").Metadata(R"(annotations: {stowage/cpu-pieces: '{"0": 400, "1": 400}'})");
  EXPECT_EQ(MostIdleOf(big + MakeNode("small", "cpu: 3920m") + MakePod("p", "cpu: 5").On("big")),
            std::pair(std::string("small"), int64_t{392}));
  EXPECT_EQ(MostIdleOf("").first, "");
}

TEST(SetCapacity, SaysWhetherASmallAndALargeReplicaSetFitAndHowOften) {
  const std::string cluster = MakeNode("a", "cpu: 8, memory: 64Gi") + MakeNode("b", "cpu: 9, memory: 64Gi");
  const auto measure = [&](int small, int large) {
    TestFleet fleet(cluster, MakeWorkload("ReplicaSet", "small", small, "cpu: 1") +
                                 MakeWorkload("ReplicaSet", "large", large, "cpu: 6"));
    return MeasureSets(fleet.workloads);
  };
  const SetCapacity twice = measure(2, 1);
  EXPECT_EQ(twice.alone[0].total, 17);
  EXPECT_EQ(twice.alone[1].total, 2);
  EXPECT_EQ(twice.sets, 2);
  EXPECT_THAT(RowsOf(twice.together), ElementsAre("3 cpu", "3 cpu"));
  EXPECT_EQ(twice.stopped_by, 1);

  EXPECT_EQ(measure(5, 2).sets, 1);  // Only if the large pods go first.
  const SetCapacity never = measure(6, 2);
  EXPECT_EQ(never.sets, 0);
  EXPECT_EQ(never.together.total, 0);
  EXPECT_EQ(never.stopped_by, 0);
  EXPECT_EQ(never.placed_of_next, 5);
}

TEST(SetCapacity, AWorkloadMayNeedAnotherOfTheSet) {
  TestFleet fleet(
      MakeNode("a"),
      MakeWorkload("Deployment", "cache", 1, "cpu: 1") +
          MakeWorkload("Deployment", "web", 1, "cpu: 3",
                       "affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                       "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: cache}}}]}}"));
  const SetCapacity sets = MeasureSets(fleet.workloads);
  EXPECT_EQ(sets.alone[1].total, 0);
  EXPECT_EQ(sets.sets, 1);
}

TEST(Capacity, ADaemonSetHasOnePodForEachNodeThatLacksOne) {
  const std::string nodes = MakeNode("a") + MakeNode("b").Spec("unschedulable: true") + MakeNode("c") +
                            MakeNode("d").Taint("gpu") + MakePod("agent-c", "cpu: 1").Labels("app: agent").On("c");
  const std::string web = MakeWorkload("Deployment", "web", 1, "cpu: 3");
  TestFleet fleet(nodes, MakeWorkload("DaemonSet", "agent", 1, "cpu: 1") + web);
  const SetCapacity sets = MeasureSets(fleet.workloads);
  EXPECT_EQ(sets.alone[0].total, 2);
  EXPECT_EQ(sets.sets, 2) << "its pods are needed once, not for each set";

  TestFleet crowded(nodes + MakePod("big", "cpu: 4").On("b"), MakeWorkload("DaemonSet", "agent", 1, "cpu: 1") + web);
  EXPECT_EQ(MeasureSets(crowded.workloads).sets, 0);
}

TEST(Capacity, AStatefulSetsPodsHaveTheLabelsThatItsControllerAdds) {
  TestFleet fleet(MakeNode("a"),
                  MakeWorkload("StatefulSet", "db", 1, "cpu: 1",
                               "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                               "[{topologyKey: kubernetes.io/hostname, labelSelector: {matchExpressions: [{key: "
                               "apps.kubernetes.io/pod-index, operator: Exists}]}}]}}"));
  EXPECT_EQ(MeasureCapacity(fleet.workloads[0]).total, 1);
}

}  // namespace
}  // namespace stowage::test
