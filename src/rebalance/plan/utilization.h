#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalance/plan/node_classifier.h"

namespace stowage {

inline constexpr const char* kLosingPods = "is losing pods itself";
inline constexpr const char* kUnmeasured = "its usage has not been measured";

// What the strategies that move load between classes of nodes share, verified or not.
class Utilization {
 public:
  Utilization(const StrategyContext& context, const UtilizationArgs& args, NodeUsage::Terminating terminating)
      : context_(context),
        cluster_(context.pass.cluster()),
        args_(args),
        classifier_(context.pass, args, terminating) {}

  const UtilizationArgs& args() const { return args_; }
  NodeClassifier& classifier() { return classifier_; }
  const NodeUsage& usage() const { return classifier_.usage(); }

  // These read one node.
  std::string EvictionReason(NodeId node);
  // Why the strategy may take no more from it, or nothing.
  std::optional<std::string> WhyAtLimit(NodeId node) const;
  // Its candidates, in eviction order.
  std::vector<RankedPod> RankedPodsOn(NodeId node);
  // The pods that keep it from being empty.
  std::vector<PodId> PodsToEmpty(NodeId node) const;
  bool IsEmpty(NodeId node) const;

  // The nodes that an earlier pass changed too lately to send pods to, or for measurements to show it.
  NodeMask UnsettledNodes() const;

  // The rest needs the classifier to have classified the nodes.
  std::optional<std::string> WhyTooFewUnderutilized() const;
  // Says that some nodes have no measurements, if that is so.
  std::optional<std::string> DescribeUnmeasured() const;
  // The overutilized nodes to act on, the most used first.
  std::vector<NodeId> OverutilizedSources();
  NodeMask EmptyNodes() const;

  std::string IdleNote(std::string_view why) const;
  std::string UnmeasuredNote(std::string_view lack) const;
  void ReportLow(Plan& plan);
  // `blockers` says why nodes could not be emptied.
  void ReportHigh(const NodeMask& empty_before, const FlatMap<NodeId, std::string>& blockers, Plan& plan);

 private:
  std::string Title() const;
  bool KeepsNodeInUse(PodId pod) const;
  bool HasStayedHot(NodeId node) const;

  const StrategyContext& context_;
  const Cluster& cluster_;
  const UtilizationArgs& args_;
  NodeClassifier classifier_;
};

}  // namespace stowage
