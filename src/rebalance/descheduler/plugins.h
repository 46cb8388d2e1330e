#pragma once

#include <functional>
#include <optional>
#include <string>

#include "rebalance/plan/plan_builder.h"
#include "rebalance/plan/utilization.h"

namespace stowage {

// What one of the descheduler's plugins works with.
class DeschedulerPlugin {
 public:
  using ReasonFor = std::function<std::optional<std::string>(PodId)>;

  // Make it before any pod is evicted: that is when nodes are classified.
  DeschedulerPlugin(const StrategyContext& context, PlanBuilder& plan, DisruptionLimits& limits);

  const StrategyContext& context() const { return context_; }
  const Pass& pass() const { return context_.pass; }
  const Cluster& cluster() const { return context_.pass.cluster(); }
  PlanBuilder& plan() const { return plan_; }
  // Only for a plugin that goes by utilization.
  Utilization& utilization() { return *utilization_; }

  // Returns false if a protection, a cap or a budget keeps the pod.
  bool Evict(PodId pod, std::string reason);
  // Evicts each pod that has a reason to go, and has it still when its turn comes.
  void EvictEach(const ReasonFor& reason_for, const std::function<void(std::vector<PodId>&)>& prioritize = {});
  // The same, among the unfinished pods in `scope`.
  void EvictRunning(const PodScope& scope, const ReasonFor& reason_for);

  void Report(Plan& plan);

 private:
  const StrategyContext& context_;
  PlanBuilder& plan_;
  DisruptionLimits& limits_;
  std::optional<Utilization> utilization_;
  NodeMask empty_before_;
};

// Each runs one plugin.
void Deschedule(DeschedulerPlugin& plugin, const LowNodeUtilizationArgs& args);
void Deschedule(DeschedulerPlugin& plugin, const HighNodeUtilizationArgs& args);
void Deschedule(DeschedulerPlugin& plugin, const RemoveDuplicatesArgs& args);
void Deschedule(DeschedulerPlugin& plugin, const TopologySpreadArgs& args);
void Deschedule(DeschedulerPlugin& plugin, const NodeTaintsArgs& args);
void Deschedule(DeschedulerPlugin& plugin, const NodeAffinityArgs& args);
void Deschedule(DeschedulerPlugin& plugin, const PodAntiAffinityArgs& args);
void Deschedule(DeschedulerPlugin& plugin, const RemovalArgs& args);
void Deschedule(DeschedulerPlugin& plugin, const SearchArgs& args);

}  // namespace stowage
