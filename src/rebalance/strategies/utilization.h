#pragma once

#include <optional>
#include <string>
#include <vector>

#include "rebalance/band.h"
#include "rebalance/policy/policy_fields.h"

namespace stowage {

struct UtilizationArgs {
  Thresholds thresholds;
  Meter meter;
  std::vector<std::string_view> also_tracked;
  int64_t spare_nodes = 0;  // numberOfNodes
  PodScope scope;
  std::optional<int64_t> node_limit;
};

// Reads what LowNodeUtilization and HighNodeUtilization both take, but for the thresholds.
UtilizationArgs DecodeUtilization(Field args);

// What the strategies that move load between classes of nodes share.
class Utilization : public Strategy {
 public:
  Utilization(const Mandate& mandate, const UtilizationArgs& args);

 protected:
  Draft& draft() const { return mandate().draft; }
  const Cluster& cluster() const { return draft().cluster(); }
  Band& band() { return band_; }
  const Band& band() const { return band_; }
  const Gauge& gauge() const { return band_.gauge(); }

  // Whether enough nodes are underutilized to act. If not, a note says so.
  bool HasEnoughUnderutilized();
  void NoteIdle(std::string_view why);
  // Why the strategy's own args leave the pod alone, or nothing.
  virtual std::optional<std::string> Exempts(PodId pod) const;
  // Why this strategy may take no more from the node, or nothing.
  std::optional<std::string> WhyAtLimit(NodeId node) const;
  virtual const EvictionOrder& Order() const;
  std::vector<RankedPod> RankedPodsOn(NodeId node) const;
  // Why a pod should leave this node.
  virtual std::string ReasonFor(NodeId node) const = 0;

  // Upstream's way: evicts for as long as the destinations' pooled room lasts, wherever the pods may land.
  void EvictIntoPool(const std::vector<NodeId>& sources, const NodeMask& destinations);
  // Why upstream would pass over a pod for these destinations, or nothing.
  virtual std::optional<std::string> WhyUnwelcome(PodId pod, const NodeMask& destinations) const;

 private:
  const UtilizationArgs& args_;
  Band band_;
  IdVector<NodeId, int64_t> taken_;
};

}  // namespace stowage
