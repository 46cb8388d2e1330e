// Properties of verified plans on seeded clusters.

#include <gmock/gmock.h>

#include <random>

#include "rebalance/scenario.h"

namespace stowage::test {
namespace {

class SeededCluster {
 public:
  explicit SeededCluster(uint64_t seed) : random_(seed) {}

  std::string Make() {
    constexpr int kNodes = 9;
    constexpr int kApps = 10;
    std::string manifests;
    std::vector<std::string> specs;
    std::vector<int> sizes;
    for (int app = 0; app < kApps; ++app) {
      specs.push_back(SpecOf(app));
      sizes.push_back(3 + Below(15));
      if (Below(4) == 0) manifests += BudgetFor(fmt::format("app{}", app), fmt::format("maxUnavailable: {}", Below(3)));
    }
    for (int number = 0; number < kNodes; ++number) {
      const std::string name = fmt::format("n{}", number);
      MakeNode node = TenCores(name).Zone(fmt::format("z{}", number % 3));
      manifests += Below(8) == 0 ? node.Taint("retiring") : node;
      for (int room = Below(100), i = 0, app = Below(kApps); sizes[app] <= room; app = Below(kApps)) {
        manifests += Replica(fmt::format("app{}-{}-{}", app, name, i++), sizes[app], name).Spec(specs[app]);
        room -= sizes[app];
      }
    }
    return manifests;
  }

 private:
  int Below(int bound) { return static_cast<int>(random_() % bound); }

  std::string SpecOf(int app) {
    const std::string own = fmt::format("labelSelector: {{matchLabels: {{app: app{}}}}}", app);
    switch (Below(8)) {
      case 0:
        return "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: "
               "kubernetes.io/hostname, " +
               own + "}]}}";
      case 1:
        return "topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: "
               "DoNotSchedule, " +
               own + "}]";
      case 2:
        return "affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 50, preference: "
               "{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [z1]}]}}]}}";
      default: return fmt::format("priority: {}", Below(3));
    }
  }

  std::mt19937_64 random_;
};

// Makes each move for good, checking that the scheduler would allow it, and in predicted mode choose it.
void CarryOut(const Plan& plan, TestCluster& cluster) {
  for (const Move& move : plan.moves) {
    Pod pod = cluster.cluster().pod(cluster.PodNamed(move.pod));
    ASSERT_EQ(pod.node_name, move.from) << move.pod << " moves twice";
    cluster.cluster().Erase(pod);
    pod.node_name.clear();
    const PodId replacement = cluster.cluster().SetPod(pod);
    EXPECT_THAT(cluster.Feasible(move.pod), testing::Contains(move.to));
    if (plan.mode == PlanMode::kPredicted) {
      EXPECT_NE(cluster.scheduler().Decide(replacement).node, cluster.NodeNamed(move.from));
    }
    pod.node_name = move.to;
    cluster.cluster().SetPod(pod);
  }
}

void ExpectNoNodeIsHarmed(const Plan& plan) {
  for (const UtilizationReport& report : plan.utilization) {
    for (const UtilizationReport::Row& row : report.nodes) {
      const auto has = [&](std::string Move::* end) { return std::ranges::count(plan.moves, row.node, end) > 0; };
      if (has(&Move::to)) {
        EXPECT_NE(row.after.node_class, NodeClass::kOverutilized) << row.node;
      }
      if (has(&Move::from) && report.upper.empty()) {
        EXPECT_EQ(row.after.node_class, NodeClass::kEmpty) << row.node;
      }
    }
  }
}

struct OutcomeCase {
  std::string name;
  std::string policy;
  std::string_view config;
};

std::vector<OutcomeCase> OutcomeCases() {
  constexpr std::string_view kBand = "thresholds: {cpu: 35}, targetThresholds: {cpu: 60}";
  return {
      {"relief", Running("LowNodeUtilization", kBand)},
      {"deviation", Running("LowNodeUtilization",
                            "thresholds: {cpu: 10}, targetThresholds: {cpu: 10}, useDeviationThresholds: true")},
      {"consolidation", Running("HighNodeUtilization", "thresholds: {cpu: 45}"), kPacking},
      {"duplicates", Running("RemoveDuplicates", "")},
      {"spread", Running("RemovePodsViolatingTopologySpreadConstraint", "")},
      {"together",
       fmt::format(
           "profiles: [{{pluginConfig: [{{name: LowNodeUtilization, args: {{{}}}}}, {{name: RemoveDuplicates}}, "
           "{{name: RemovePodsViolatingNodeTaints}}, {{name: RemovePodsViolatingInterPodAntiAffinity}}], plugins: {{"
           "balance: {{enabled: [RemoveDuplicates, LowNodeUtilization]}}, deschedule: {{enabled: "
           "[RemovePodsViolatingNodeTaints, RemovePodsViolatingInterPodAntiAffinity]}}}}}}]",
           kBand)}};
}

class Outcome : public testing::TestWithParam<OutcomeCase> {};

TEST_P(Outcome, PlanningAgainGivesNoMove) {
  constexpr uint64_t kSeeds = 6;
  size_t moves = 0;
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    for (const PlanMode mode : {PlanMode::kPredicted, PlanMode::kSteered}) {
      SCOPED_TRACE(fmt::format("seed {}, {}", seed, NameOf(mode)));
      TestCluster cluster(SeededCluster(seed).Make(), GetParam().config);
      const Plan plan = PlanOn(cluster, GetParam().policy, mode);
      ASSERT_EQ(MovesOf(PlanOn(cluster, GetParam().policy, mode)), MovesOf(plan)) << "planning changed the cluster";
      ExpectNoNodeIsHarmed(plan);
      CarryOut(plan, cluster);
      EXPECT_THAT(MovesOf(PlanOn(cluster, GetParam().policy, mode)), testing::IsEmpty());
      moves += plan.moves.size();
    }
  }
  EXPECT_GT(moves, kSeeds / 2);
}

INSTANTIATE_TEST_SUITE_P(Policies, Outcome, testing::ValuesIn(OutcomeCases()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace stowage::test
