#include "rebalance/scenario.h"

#include <algorithm>

#include "rebalance/policy/strategy_kinds.h"

namespace stowage::test {

Result<Policy> PolicyOf(std::string_view body) {
  const std::string text = fmt::format("apiVersion: descheduler/v1alpha2\nkind: DeschedulerPolicy\n{}", body);
  return ReadPolicy(OpenMemory(text), "policy");
}

std::string Running(std::string_view strategy, std::string_view args, std::string_view evictor) {
  const auto kind = std::ranges::find(StrategyKinds(), strategy, &StrategyKind::name);
  return fmt::format(
      "profiles:\n- name: main\n  pluginConfig: [{{name: DefaultEvictor, args: {{{2}}}}}, {{name: {0}, args: "
      "{{{1}}}}}]\n"
      "  plugins: {{{3}: {{enabled: [{0}]}}}}\n",
      strategy, args, evictor, kind != StrategyKinds().end() && kind->balances ? "balance" : "deschedule");
}

MakeNode TenCores(std::string_view name) { return MakeNode(name, "cpu: 10, memory: 100Gi"); }

MakePod Replica(std::string_view name, int percent, std::string_view node) {
  const std::string_view app = name.substr(0, name.find('-'));
  return MakePod(name, fmt::format("cpu: {}m, memory: {}Gi", percent * 100, percent))
      .On(node)
      .OwnedBy("ReplicaSet", app)
      .Labels(fmt::format("app: {}", app));
}

std::string Replicas(std::string_view app, int count, int percent, std::string_view node) {
  std::string manifests;
  for (int i = 0; i < count; ++i) manifests += Replica(fmt::format("{}-{}-{}", app, node, i), percent, node);
  return manifests;
}

MakePod Ballast(int percent, std::string_view node) {
  return MakePod(fmt::format("ballast-{}", node), fmt::format("cpu: {}m, memory: {}Gi", percent * 100, percent))
      .On(node);
}

std::string BudgetFor(std::string_view app, std::string_view spec) {
  return MakeObject("PodDisruptionBudget", app,
                    fmt::format("spec: {{selector: {{matchLabels: {{app: {}}}}}, {}}}", app, spec));
}

std::string Owner(std::string_view kind, std::string_view name, std::string_view requests, std::string_view pod_spec,
                  std::string_view spec) {
  return MakeObject(
      kind, name,
      fmt::format("spec: {{selector: {{matchLabels: {{app: {0}}}}}, template: {{metadata: {{labels: {{app: {0}}}}}, "
                  "spec: {{containers: [{{name: main, resources: {{requests: {{{1}}}}}}}], {2}}}}}, {3}}}",
                  name, requests, pod_spec, spec),
      fmt::format("uid: {}", name));
}

Time TestNow() { return *ParseTime("2025-06-01T00:00:00Z"); }

Plan PlanOn(TestCluster& cluster, std::string_view policy, PlanMode mode) {
  return Unwrap(PlanRebalance(cluster.scheduler(), Unwrap(PolicyOf(policy)), {.mode = mode, .now = TestNow()}));
}

Plan PlanFor(const std::string& manifests, std::string_view policy, PlanMode mode, std::string_view config) {
  TestCluster cluster(manifests, config);
  return PlanOn(cluster, policy, mode);
}

Names MovesOf(const Plan& plan) {
  Names moves;
  for (const Move& move : plan.moves)
    moves.push_back(move.pod.substr(move.pod.find('/') + 1) + (move.to.empty() ? "" : ">" + move.to));
  return moves;
}

std::string WhyKept(const Plan& plan, std::string_view pod) {
  const auto kept = std::ranges::find(plan.kept, ObjectKey("default", pod), &KeptPod::pod);
  return kept == plan.kept.end() ? "not listed as kept" : kept->reason;
}

size_t CountAfter(const Plan& plan, NodeClass node_class) {
  return static_cast<size_t>(
      std::ranges::count_if(plan.utilization.at(0).nodes,
                            [&](const UtilizationReport::Row& row) { return row.after.node_class == node_class; }));
}

}  // namespace stowage::test
