#pragma once

#include <string>
#include <vector>

#include "rebalance/plan/node_usage.h"

namespace stowage {

// Sorts nodes into classes by their usage and a strategy's thresholds.
// A node is read when it is first asked about, and again once the pass says that it may have changed.
class NodeClassifier {
 public:
  NodeClassifier(const Pass& pass, const UtilizationArgs& args, NodeUsage::Terminating terminating);

  const NodeUsage& usage() const { return usage_; }
  // How many resources the thresholds name. They come first among the tracked ones.
  size_t named() const { return thresholds_.resources.size(); }
  bool has_target() const { return !thresholds_.upper.empty(); }
  const UtilizationBounds& bounds() const { return bounds_; }

  // Reads every node, and sets the bounds by them. The first call also notes what each uses before the plan.
  void Classify();
  // As of the last Classify: the nodes that there are figures for, and two classes of them.
  const NodeMask& nodes() const { return nodes_; }
  const NodeMask& under() const { return under_; }
  const NodeMask& over() const { return over_; }
  int64_t UsedBefore(NodeId node, size_t resource) const { return before_[Cell(node, resource)]; }
  // By the plain sum of what they used before the plan, smallest first, as upstream ranks them.
  std::vector<NodeId> BySize(const NodeMask& nodes) const;
  // Classifies the nodes once more, to give their state after the plan.
  UtilizationReport ToReport(const StrategyContext& context);

  // In place of Classify, on a cluster that has changed: takes the bounds from a plan, and reads no node yet.
  void Reset(const UtilizationBounds& bounds);

  bool HasFigures(NodeId node) { return usage_.pool().Has(node) && Current(node).has_figures; }
  // All that follows is for a node that has figures.
  NodeClass ClassOf(NodeId node) { return ClassOf(node, PercentsOf(node, false)); }
  int64_t Used(NodeId node, size_t resource) { return CellsOf(node)[resource].used; }
  // Upstream's limit for any tracked resource, which rounding can leave one short.
  int64_t Ceiling(NodeId node, size_t resource) const;
  // How far the node is over its target. Not positive where it is not.
  int64_t Excess(NodeId node, size_t resource) { return CellsOf(node)[resource].excess; }
  ResourceList ExcessOf(NodeId node);
  // The first named resource that `share` more would leave over its target. A node with no figures has none.
  std::optional<size_t> Overflow(NodeId node, const Amounts* share = nullptr) {
    const Figures* figures = CellsOf(node);
    for (size_t i = 0; i < named(); ++i) {
      if ((share ? (*share)[i] : 0) > -figures[i].excess) return i;
    }
    return std::nullopt;
  }
  // "84% cpu, over the target of 70%"
  std::string DescribeOverflow(NodeId node, size_t resource, int64_t added = 0);

 private:
  struct Reading {
    uint64_t version = 0;
    bool has_figures = false;
  };
  struct Figures {
    int64_t used = 0;
    int64_t excess = 0;
  };

  size_t Cell(NodeId node, size_t resource) const { return Index(node) * tracked_ + resource; }
  uint64_t VersionOf(NodeId node) const { return pass_.progress().VersionOf(node) + bounds_version_; }
  const Reading& Current(NodeId node) {
    if (readings_[node].version != VersionOf(node)) Read(node);
    return readings_[node];
  }
  const Figures* CellsOf(NodeId node) {
    Current(node);
    return &figures_[Cell(node, 0)];
  }
  // A threshold says nothing of a node that lacks its resource. The descheduler takes such a node to use 0% of it.
  bool Applies(NodeId node, size_t resource) const {
    return pass_.options().mode == PlanMode::kUnverified || usage_.Capacity(node, resource) > 0;
  }
  void Read(NodeId node);
  void SetBounds(UtilizationBounds bounds);
  UtilizationBounds BoundsFor(bool before);
  NodeClass ClassOf(NodeId node, const std::vector<double>& percent) const;
  std::vector<double> PercentsOf(NodeId node, bool before);
  std::string Explain(NodeId node, const UtilizationReport::Load& load) const;

  const Pass& pass_;
  const Cluster& cluster_;
  const Thresholds& thresholds_;
  NodeUsage usage_;
  size_t tracked_;
  UtilizationBounds bounds_;
  uint64_t bounds_version_ = 0;
  IdVector<NodeId, Reading> readings_;
  std::vector<Figures> figures_;  // By cell.
  std::vector<int64_t> before_;   // By cell.
  Amounts used_;                  // Kept for its memory.
  NodeMask nodes_;
  NodeMask under_;
  NodeMask over_;
};

// "84%", with a decimal where the whole number would seem not to differ from `beside`.
std::string FormatPercent(double percent, double beside = -1);

}  // namespace stowage
