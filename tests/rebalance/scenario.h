#pragma once

#include <string>
#include <string_view>

#include "rebalance/planner.h"
#include "support/manifests.h"
#include "support/test_cluster.h"

namespace stowage::test {

inline constexpr std::string_view kPacking =
    "profiles: [{pluginConfig: [{name: NodeResourcesFit, args: {scoringStrategy: {type: MostAllocated}}}]}]";
inline constexpr std::string_view kCpuBand = "thresholds: {cpu: 20}, targetThresholds: {cpu: 70}";

// `body` is what follows the apiVersion and kind.
Result<Policy> PolicyOf(std::string_view body);
// A policy body with one profile that runs one strategy. `evictor` is DefaultEvictor's args.
std::string Running(std::string_view strategy, std::string_view args, std::string_view evictor = "");

// A node with 10 cores and 100Gi, so that a pod's size reads as a percentage.
MakeNode TenCores(std::string_view name);
// A pod with `percent` of such a node's CPU. Its ReplicaSet and app label are its name up to the first dash.
MakePod Replica(std::string_view name, int percent, std::string_view node);
// `count` replicas, named app-<node>-<number>.
std::string Replicas(std::string_view app, int count, int percent, std::string_view node);
// A pod that nothing may evict.
MakePod Ballast(int percent, std::string_view node);
std::string BudgetFor(std::string_view app, std::string_view spec);
// A stored workload whose pods have the label app=<name>. `pod_spec` and `spec` add to its template's spec and its own.
std::string Owner(std::string_view kind, std::string_view name, std::string_view requests,
                  std::string_view pod_spec = "", std::string_view spec = "");

Time TestNow();
Plan PlanOn(TestCluster& cluster, std::string_view policy, PlanMode mode = PlanMode::kPredicted);
Plan PlanFor(const std::string& manifests, std::string_view policy, PlanMode mode = PlanMode::kPredicted,
             std::string_view config = "");

// "pod>node" for each move in order, or the pod alone where it has no landing.
Names MovesOf(const Plan& plan);
std::string WhyKept(const Plan& plan, std::string_view pod);
size_t CountAfter(const Plan& plan, NodeClass node_class);

}  // namespace stowage::test
