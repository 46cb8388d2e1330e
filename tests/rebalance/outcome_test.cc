// Properties of verified plans on seeded clusters.

#include <gmock/gmock.h>

#include <map>
#include <random>

#include "rebalance/move_check.h"
#include "rebalance/scenario.h"

namespace stowage::test {
namespace {

class SeededCluster {
 public:
  explicit SeededCluster(uint64_t seed) : random_(seed) {}

  std::string Make(int nodes = 9) {
    constexpr int kApps = 10;
    std::string manifests;
    std::vector<std::string> specs;
    std::vector<int> sizes;
    for (int app = 0; app < kApps; ++app) {
      specs.push_back(SpecOf(app));
      sizes.push_back(3 + Below(15));
      // A third of the apps were resized in place, so their templates ask for more than their pods do.
      const int size = sizes.back() + (Below(3) == 0 ? 1 + Below(20) : 0);
      const std::string name = fmt::format("app{}", app);
      manifests += Owner("ReplicaSet", name, fmt::format("cpu: {}m, memory: {}Gi", size * 100, size), specs.back());
      templates_[name] = {size, specs.back()};
      if (Below(4) == 0) manifests += BudgetFor(fmt::format("app{}", app), fmt::format("maxUnavailable: {}", Below(3)));
    }
    for (int number = 0; number < nodes; ++number) {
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

  // What the pod's ReplicaSet makes in its place, under the same name.
  Pod FromTemplate(const Pod& pod) const {
    const auto& [size, spec] = templates_.at(pod.meta.owners[0].name);
    Pod made = *DecodeAll(std::string(Replica(pod.meta.name, size, pod.node_name).Spec(spec))).at(0).As<Pod>();
    made.node_name.clear();
    return made;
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
  std::map<std::string, std::pair<int, std::string>> templates_;  // The size and the spec of each app.
};

// Makes each move for good, checking that it stands at its turn, and that the scheduler would allow the landing and in
// predicted mode choose it.
void CarryOut(const Plan& plan, std::string_view policy_text, const SeededCluster& seeded, TestCluster& cluster) {
  const Policy policy = Unwrap(PolicyOf(policy_text));
  const PlanOptions options{.mode = plan.mode, .now = TestNow()};
  MoveCheck check(cluster.scheduler(), policy, options);
  for (const Move& move : plan.moves) check.CountUpcoming(move, 1);
  for (const Move& move : plan.moves) {
    const Pod evicted = cluster.cluster().pod(cluster.PodNamed(move.pod));
    ASSERT_EQ(evicted.node_name, move.from) << move.pod << " moves twice";
    const MoveCheck::Verdict verdict = Unwrap(check.Check(move));
    EXPECT_EQ(verdict.refusal, "") << move.pod;
    if (plan.mode == PlanMode::kSteered) {
      EXPECT_EQ(verdict.node, cluster.NodeNamed(move.to)) << move.pod;
    }
    cluster.cluster().Erase(evicted);
    check.OnEviction(move);
    check.CountUpcoming(move, -1);
    Pod pod = seeded.FromTemplate(evicted);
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
  constexpr std::string_view kThresholds = "thresholds: {cpu: 35}, targetThresholds: {cpu: 60}";
  return {
      {"low", Running("LowNodeUtilization", kThresholds)},
      {"deviation", Running("LowNodeUtilization",
                            "thresholds: {cpu: 10}, targetThresholds: {cpu: 10}, useDeviationThresholds: true")},
      {"high", Running("HighNodeUtilization", "thresholds: {cpu: 45}"), kPacking},
      {"duplicates", Running("RemoveDuplicates", "")},
      {"spread", Running("RemovePodsViolatingTopologySpreadConstraint", "")},
      {"together",
       fmt::format(
           "profiles: [{{pluginConfig: [{{name: LowNodeUtilization, args: {{{}}}}}, {{name: RemoveDuplicates}}, "
           "{{name: RemovePodsViolatingNodeTaints}}, {{name: RemovePodsViolatingInterPodAntiAffinity}}], plugins: {{"
           "balance: {{enabled: [RemoveDuplicates, LowNodeUtilization]}}, deschedule: {{enabled: "
           "[RemovePodsViolatingNodeTaints, RemovePodsViolatingInterPodAntiAffinity]}}}}}}]",
           kThresholds)}};
}

class Outcome : public testing::TestWithParam<OutcomeCase> {};

TEST_P(Outcome, PlanningAgainGivesNoMove) {
  constexpr uint64_t kSeeds = 6;
  size_t moves = 0;
  for (uint64_t seed = 1; seed <= kSeeds; ++seed) {
    for (const PlanMode mode : {PlanMode::kPredicted, PlanMode::kSteered}) {
      SCOPED_TRACE(fmt::format("seed {}, {}", seed, NameOf(mode)));
      SeededCluster seeded(seed);
      TestCluster cluster(seeded.Make(), GetParam().config);
      const Plan plan = PlanOn(cluster, GetParam().policy, mode);
      ASSERT_EQ(MovesOf(PlanOn(cluster, GetParam().policy, mode)), MovesOf(plan)) << "planning changed the cluster";
      ExpectNoNodeIsHarmed(plan);
      CarryOut(plan, GetParam().policy, seeded, cluster);
      EXPECT_THAT(MovesOf(PlanOn(cluster, GetParam().policy, mode)), testing::IsEmpty());
      moves += plan.moves.size();
    }
  }
  EXPECT_GT(moves, kSeeds / 2);
}

TEST_P(Outcome, TheFastPathsGiveThePlainPlan) {
  const auto describe = [](const Plan& plan) {
    Names lines;
    for (const Move& move : plan.moves)
      lines.push_back(
          fmt::format("{}>{}+{} in {}: {}", move.pod, move.to, move.other_landings, move.wave, move.reason));
    for (const KeptPod& kept : plan.kept) lines.push_back(kept.pod + ": " + kept.reason);
    return lines;
  };
  size_t moves = 0;
  for (const int nodes : {9, 65, 130}) {
    const std::string manifests = SeededCluster(static_cast<uint64_t>(nodes)).Make(nodes);
    TestCluster fast(manifests, GetParam().config);
    TestCluster plain(manifests, GetParam().config, {.fast_paths = FastPaths::Plain()});
    for (const PlanMode mode : {PlanMode::kPredicted, PlanMode::kSteered}) {
      SCOPED_TRACE(fmt::format("{} nodes, {}", nodes, NameOf(mode)));
      const Plan plan = PlanOn(fast, GetParam().policy, mode);
      EXPECT_EQ(describe(plan), describe(PlanOn(plain, GetParam().policy, mode)));
      moves += plan.moves.size();
    }
  }
  EXPECT_GT(moves, 0);
}

TEST_P(Outcome, ACancelledPlanFails) {
  TestCluster cluster(SeededCluster(1).Make(), GetParam().config);
  std::stop_source source;
  source.request_stop();
  for (const PlanMode mode : {PlanMode::kUnverified, PlanMode::kSteered}) {
    EXPECT_EQ(ErrorOf(PlanRebalance(cluster.scheduler(), Unwrap(PolicyOf(GetParam().policy)),
                                    {.mode = mode, .stop = source.get_token()})),
              "planning was cancelled");
  }
}

INSTANTIATE_TEST_SUITE_P(Policies, Outcome, testing::ValuesIn(OutcomeCases()),
                         [](const auto& each) { return each.param.name; });

}  // namespace
}  // namespace stowage::test
