// A long-lived engine with every cache and index warm must answer as one that is built from nothing and has none.

#include <algorithm>

#include "base/text.h"
#include "schedule/batch.h"
#include "support/random_cluster.h"
#include "support/test_cluster.h"

namespace stowage::test {
namespace {

constexpr std::string_view kPackingConfig =
    "profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated, resources: "
    "[{name: cpu, weight: 3}, {name: memory}, {name: example.com/gpu, weight: 5}]}}}]}]";

std::unique_ptr<Engine> RebuildPlain(const Engine& engine) {
  EngineCopy copy = engine.Copy();
  copy.options.fast_paths = FastPaths::Plain();
  return Unwrap(Engine::Make(std::move(copy)));
}

// All that the engine says of a pod, by names, since ids differ between two clusters.
Names AnswersFor(Engine& engine, const std::string& key) {
  const Cluster& cluster = engine.cluster();
  const PodId pod = *cluster.FindPod(key);
  Names lines;
  const auto list = [&](const std::string& what, const NodeMask& nodes) {
    for (const NodeId node : nodes) lines.push_back(what + " " + cluster.nodes().NameOf(node));
  };
  NodeMask nodes = cluster.nodes().all();
  engine.scheduler().FindNodesThatFit(pod, nodes);
  list("feasible", nodes);
  Framework& framework = *engine.scheduler().ProfileOf(pod).framework;
  const ScoreTable scores = framework.ScoreByPlugin(cluster.ClassOf(pod), nodes);
  for (const NodeId node : nodes)
    lines.push_back(fmt::format("{} scores {}", cluster.nodes().NameOf(node), scores.TotalOf(node)));
  framework.KeepTopScored(cluster.ClassOf(pod), nodes);
  list("best", nodes);
  for (const Rejection& rejection : engine.scheduler().Diagnose(pod).rejections)
    list(rejection.reason, rejection.nodes);
  std::ranges::sort(lines);
  return lines;
}

class Churn {
 public:
  Churn(RandomCluster& random, Engine& engine) : random_(random), engine_(engine), cluster_(engine.cluster()) {}

  void Step() {
    const int choice = random_.Below(100);
    if (choice < 35) return PlaceOne();
    if (choice < 50) return TryAndUndo();
    if (choice < 70) return Change(random_.Pod(AnyName("r", 300), random_.Chance(70) ? AnyName("n", kNodeNames) : ""));
    Change(choice < 85 ? random_.Node(random_.Below(kNodeNames)) : random_.OtherObject());
  }

  std::string AnyPending() {
    const std::vector<PodId> pending = PendingInQueueOrder(engine_.scheduler());
    return cluster_.pod(pending.at(random_.Below(static_cast<int>(pending.size())))).meta.Key();
  }

 private:
  static constexpr int kNodeNames = 90;  // Enough for the masks to grow by a word.

  std::string AnyName(std::string_view prefix, int count) { return fmt::format("{}{}", prefix, random_.Below(count)); }

  void Change(const std::string& text) {
    Object object = DecodeAll(text).at(0);
    random_.Chance(20) ? cluster_.Erase(object) : cluster_.Apply(std::move(object));
    cluster_.CollectGarbage();
  }

  void PlaceOne() {
    const PodId pod = *cluster_.FindPod(AnyPending());
    const Decision decision = engine_.scheduler().Decide(pod);
    if (decision.kind == Decision::Kind::kFits) cluster_.Place(pod, decision.node, decision.allocation);
  }

  void TryAndUndo() {
    Trial outer(cluster_);
    const NodeId node = cluster_.nodes().all().Nth(random_.Below(static_cast<int>(cluster_.nodes().size())));
    while (!cluster_.PodsOn(node).empty()) outer.Evict(cluster_.PodsOn(node)[0]);
    if (random_.Chance(20)) outer.SetNode(ValueOf<Node>(DecodeAll(random_.Node(999)).at(0)));
    for (int i = 0; i < 3; ++i) {
      Trial inner(cluster_);
      const PodId pod = inner.AddPod(ValueOf<Pod>(DecodeAll(random_.Pod("extra", "")).at(0)));
      const Decision decision = engine_.scheduler().Decide(pod);
      if (decision.kind == Decision::Kind::kFits) inner.Place(pod, decision.node, decision.allocation);
      if (random_.Chance(50)) inner.Commit();
    }
  }

  RandomCluster& random_;
  Engine& engine_;
  Cluster& cluster_;
};

TEST(FastPaths, IndexesEqualRebuiltOnesAfterAnyChanges) {
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    RandomCluster random(seed);
    const SchedulerConfig config = Unwrap(ConfigOf(seed % 2 == 0 ? kPackingConfig : ""));
    const auto engine =
        Unwrap(Engine::Make(Unwrap(Load(random.Whole(62 + static_cast<int>(seed % 4), 120, 200))).snapshot, config));
    Churn churn(random, *engine);
    for (int round = 0; round < 15; ++round) {
      for (int step = 0; step < 20; ++step) churn.Step();
      const auto rebuilt = RebuildPlain(*engine);
      for (int probe = 0; probe < 8; ++probe) {
        const std::string pod = churn.AnyPending();
        ASSERT_EQ(AnswersFor(*engine, pod), AnswersFor(*rebuilt, pod))
            << "seed " << seed << ", round " << round << ", " << pod;
      }
    }
  }
}

Names WholeRun(const std::string& text, std::string_view config, const EngineOptions& options) {
  TestCluster cluster(text, config, options);
  const BatchResult result = SchedulePending(cluster.scheduler());
  Names lines;
  for (const Placement& each : result.placements) {
    lines.push_back(fmt::format("{} to {}", cluster.NameOf(each.pod), Index(each.node)));
    for (const std::string& victim : cluster.NamesOf(each.preempted)) lines.push_back("preempts " + victim);
  }
  for (const PodMessage& each : result.unschedulable) lines.push_back(each.text);
  return lines;
}

TEST(FastPaths, AWholeRunEqualsThePlainOne) {
  size_t victims = 0;
  for (uint64_t seed = 1; seed <= 16; ++seed) {
    const std::string text = RandomCluster(seed).Whole(seed <= 2   ? 140
                                                       : seed <= 5 ? 60 + static_cast<int>(seed)
                                                                   : 12,
                                                       90, 100);
    const std::string_view config = seed % 2 == 0 ? kPackingConfig : "";
    const SchedulerOptions options{.seed = seed, .strict_budgets = seed % 3 == 0};
    constexpr std::array kMinors = {34, 36, 34, 36, 31};  // Each scores resources in its own way.
    const Features features({.minor = kMinors.at(seed % kMinors.size())}, VersionSource::kUser);
    const Names fast = WholeRun(text, config, {.scheduling = options, .features = features});
    ASSERT_EQ(fast,
              WholeRun(text, config, {.scheduling = options, .features = features, .fast_paths = FastPaths::Plain()}))
        << "seed " << seed;
    victims += std::ranges::count_if(fast, [](const std::string& line) { return line.starts_with("preempts"); });
  }
  EXPECT_GT(victims, 50U) << "the seeds no longer exercise preemption";
}

// Nodes with a few local volumes and an attach limit each, and pods that want one or two volumes of either kind.
std::string ClusterWithLocalVolumes(uint64_t seed) {
  RandomCluster random(seed);
  std::string text =
      MakeObject("StorageClass", "local", "volumeBindingMode: WaitForFirstConsumer") +
      MakeObject("StorageClass", "network", "volumeBindingMode: WaitForFirstConsumer, provisioner: disk");
  for (int i = 0; i < 8; ++i) {
    const std::string name = fmt::format("n{}", i);
    text += MakeNode(name) + MakeObject("CSINode", name, "spec: {drivers: [{name: disk, allocatable: {count: 7}}]}");
  }
  for (int i = 0; i < 30; ++i) {
    text += MakeObject(
        "PersistentVolume", fmt::format("v{}", i),
        fmt::format("spec: {{storageClassName: local, capacity: {{storage: {}Gi}}, nodeAffinity: {{required: "
                    "{{nodeSelectorTerms: [{{matchExpressions: [{{key: {}, operator: In, values: [n{}]}}]}}]}}}}}}",
                    1 + random.Below(3), kHostnameLabel, random.Below(8)));
  }
  for (int i = 0; i < 90; ++i) {
    std::vector<std::string> volumes;
    const std::string_view storage_class = random.Chance(40) ? "local" : "network";
    for (int left = 1 + random.Below(2); left > 0; --left) {
      const std::string claim = fmt::format("c{}-{}", i, left);
      volumes.push_back(fmt::format("{{name: {0}, persistentVolumeClaim: {{claimName: {0}}}}}", claim));
      text += MakeObject("PersistentVolumeClaim", "default/" + claim,
                         fmt::format("spec: {{storageClassName: {}, resources: {{requests: {{storage: {}Gi}}}}}}",
                                     storage_class, 1 + random.Below(2)));
    }
    text += MakePod(fmt::format("p{}", i)).Spec(fmt::format("volumes: [{}]", Join(volumes, ", ")));
  }
  return text;
}

TEST(FastPaths, VolumesRunOutAsInThePlainRun) {
  for (uint64_t seed = 1; seed <= 6; ++seed) {
    const std::string text = ClusterWithLocalVolumes(seed);
    const Names fast = WholeRun(text, "", {});
    ASSERT_EQ(fast, WholeRun(text, "", {.fast_paths = FastPaths::Plain()})) << "seed " << seed;
    const std::string all = Join(fast, "\n");
    for (const char* expected : {" to ", "didn't find available persistent volumes", "exceed max volume count"})
      EXPECT_NE(all.find(expected), std::string::npos) << expected << ", seed " << seed;
  }
}

}  // namespace
}  // namespace stowage::test
