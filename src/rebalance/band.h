#pragma once

#include <string>
#include <vector>

#include "rebalance/gauge.h"

namespace stowage {

// A utilization strategy's thresholds, in percent.
struct Thresholds {
  std::vector<std::string> resources;  // The named ones, which alone classify nodes.
  std::vector<double> lower;
  std::vector<double> upper;  // Empty where there is no target.
  bool from_mean = false;     // They are distances from the mean.
};

// Reads two maps of resource to percent. `upper` is null for a strategy with no target.
Thresholds DecodeThresholds(Field lower, const Field* upper, bool from_mean, bool from_prometheus = false);

// Sorts nodes into classes by a gauge and thresholds.
class Band {
 public:
  // The gauge tracks the named resources first, and then those of `also_tracked` that are not among them.
  Band(Draft& draft, const Meter& meter, Thresholds thresholds, std::span<const std::string_view> also_tracked);

  const Gauge& gauge() const { return gauge_; }
  size_t named() const { return thresholds_.resources.size(); }
  bool has_target() const { return !thresholds_.upper.empty(); }

  // Takes the nodes as they now are.
  void Classify();
  const NodeMask& under() const { return under_; }
  const NodeMask& over() const { return over_; }

  // Upstream's limit for any tracked resource, which rounding can leave one short.
  int64_t Ceiling(NodeId node, size_t resource) const;
  // How far the node would be over its target with `added` more. Not positive where it would not be.
  int64_t Excess(NodeId node, size_t resource, int64_t added = 0) const {
    return gauge_.Used(node, resource) + added - limits_[gauge_.Cell(node, resource)];
  }
  // The first named resource that `share` more would leave over its target.
  std::optional<size_t> Overflow(NodeId node, const Amounts* share = nullptr) const {
    for (size_t i = 0; i < named(); ++i) {
      if (Excess(node, i, share ? (*share)[i] : 0) > 0) return i;
    }
    return std::nullopt;
  }
  ResourceList ExcessOf(NodeId node) const;
  // "84% cpu, over the target of 70%"
  std::string DescribeOverflow(NodeId node, size_t resource, int64_t added = 0) const;
  // By the plain sum of what they use, smallest first, as upstream ranks them.
  std::vector<NodeId> BySize(const NodeMask& nodes) const;

  // Classifies the nodes once more, to give their state after the plan.
  UtilizationReport ToSurvey(const Mandate& mandate);

 private:
  void SetBounds(bool before);
  NodeClass ClassOf(NodeId node, const std::vector<double>& percent) const;
  std::vector<double> PercentsOf(NodeId node, bool before) const;
  std::string Explain(NodeId node, const UtilizationReport::Load& load) const;

  const Cluster& cluster_;
  Thresholds thresholds_;
  Gauge gauge_;
  std::vector<double> lower_;
  std::vector<double> upper_;
  std::vector<int64_t> limits_;  // The most that is not over the target, by the gauge's cells.
  NodeMask under_;
  NodeMask over_;
};

// "84%", with a decimal where the whole number would seem not to differ from `beside`.
std::string FormatPercent(double percent, double beside = -1);

}  // namespace stowage
