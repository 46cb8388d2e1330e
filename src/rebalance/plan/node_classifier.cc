#include "rebalance/plan/node_classifier.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"

namespace stowage {

std::string FormatPercent(double percent, double beside) {
  const bool seems_equal = std::round(percent) == std::round(beside) && percent != beside;
  return seems_equal ? fmt::format("{:.4g}%", percent) : fmt::format("{:.0f}%", std::round(percent));
}

NodeClassifier::NodeClassifier(const Pass& pass, const UtilizationArgs& args, NodeUsage::Terminating terminating)
    : pass_(pass),
      cluster_(pass.cluster()),
      thresholds_(args.thresholds),
      usage_(pass, args, terminating),
      tracked_(usage_.resources().size()),
      used_(tracked_) {
  Reset({thresholds_.lower, thresholds_.upper});
}

void NodeClassifier::Reset(const UtilizationBounds& bounds) {
  usage_.Refresh();
  readings_.resize(cluster_.nodes().capacity());
  figures_.resize(readings_.size() * tracked_);
  SetBounds(bounds);
}

void NodeClassifier::SetBounds(UtilizationBounds bounds) {
  bounds.upper.resize(tracked_, 100);
  if (bounds.upper != bounds_.upper) ++bounds_version_;
  bounds_ = std::move(bounds);
}

void NodeClassifier::Read(NodeId node) {
  readings_[node] = {VersionOf(node), usage_.Read(node, used_)};
  for (size_t i = 0; i < tracked_; ++i) figures_[Cell(node, i)].used = used_[i];
  for (size_t i = 0; i < named(); ++i) {
    int64_t limit = usage_.Capacity(node, i) == 0 ? INT64_MAX : Ceiling(node, i);  // The most that is not over.
    if (limit < INT64_MAX && usage_.Percent(node, i, limit + 1) <= bounds_.upper[i]) ++limit;
    if (usage_.Percent(node, i, limit) > bounds_.upper[i]) --limit;
    figures_[Cell(node, i)].excess = readings_[node].has_figures ? std::max<int64_t>(used_[i], 0) - limit : -INT64_MAX;
  }
}

UtilizationBounds NodeClassifier::BoundsFor(bool before) {
  UtilizationBounds bounds{thresholds_.lower, thresholds_.upper};
  for (size_t i = 0; thresholds_.from_mean && i < named(); ++i) {
    double sum = 0;
    double count = 0;
    for (const NodeId node : nodes_) {
      if (!usage_.Lists(node, i)) continue;
      sum += usage_.Percent(node, i, before ? UsedBefore(node, i) : Used(node, i));
      ++count;
    }
    const double mean = count == 0 ? 0 : sum / count;
    bounds.lower[i] = std::clamp(mean - bounds.lower[i], 0.0, 100.0);
    bounds.upper[i] = std::clamp(mean + bounds.upper[i], 0.0, 100.0);
  }
  return bounds;
}

int64_t NodeClassifier::Ceiling(NodeId node, size_t resource) const {
  const int64_t capacity = usage_.Capacity(node, resource);
  const double ceiling = bounds_.upper[resource] * 0.01 * static_cast<double>(capacity);
  return ceiling >= static_cast<double>(capacity) ? capacity : static_cast<int64_t>(ceiling);
}

void NodeClassifier::Classify() {
  nodes_ = under_ = over_ = cluster_.nodes().None();
  for (const NodeId node : usage_.pool()) {
    if (HasFigures(node)) nodes_.Add(node);
  }
  if (before_.empty()) std::ranges::transform(figures_, std::back_inserter(before_), &Figures::used);
  SetBounds(BoundsFor(false));
  for (const NodeId node : nodes_) {
    const NodeClass node_class = ClassOf(node);
    if (node_class == NodeClass::kUnderutilized) under_.Add(node);
    if (node_class == NodeClass::kOverutilized) over_.Add(node);
  }
}

std::vector<double> NodeClassifier::PercentsOf(NodeId node, bool before) {
  std::vector<double> percents(named());
  for (size_t i = 0; i < named(); ++i)
    percents[i] = usage_.Percent(node, i, before ? UsedBefore(node, i) : Used(node, i));
  return percents;
}

NodeClass NodeClassifier::ClassOf(NodeId node, const std::vector<double>& percent) const {
  bool low = !has_target() || !cluster_.nodes()[node].cordoned;
  bool high = false;
  bool is_judged = false;
  for (size_t i = 0; i < named(); ++i) {
    if (!Applies(node, i)) continue;
    is_judged = true;
    low = low && percent[i] <= bounds_.lower[i];
    high = high || (has_target() && percent[i] > bounds_.upper[i]);
  }
  if (!is_judged) return NodeClass::kAppropriate;
  return low ? NodeClass::kUnderutilized : high ? NodeClass::kOverutilized : NodeClass::kAppropriate;
}

ResourceList NodeClassifier::ExcessOf(NodeId node) {
  ResourceList excess;
  for (size_t i = 0; i < named(); ++i) {
    const std::string& name = thresholds_.resources[i];
    if (Excess(node, i) > 0) excess[name] = QuantityOf(name, Excess(node, i));
  }
  return excess;
}

std::string NodeClassifier::DescribeOverflow(NodeId node, size_t resource, int64_t added) {
  const double percent = usage_.Percent(node, resource, Used(node, resource) + added);
  return fmt::format("{} {}, over the target of {:.3g}%", FormatPercent(percent, bounds_.upper[resource]),
                     thresholds_.resources[resource], bounds_.upper[resource]);
}

std::vector<NodeId> NodeClassifier::BySize(const NodeMask& nodes) const {
  std::vector<std::pair<__int128_t, NodeId>> sized;
  for (const NodeId node : nodes) {
    __int128_t sum = 0;
    for (size_t i = 0; i < tracked_; ++i) sum += UsedBefore(node, i);
    sized.emplace_back(sum, node);
  }
  std::ranges::sort(sized);
  std::vector<NodeId> ranked;
  ranked.reserve(sized.size());
  for (const auto& [sum, node] : sized) ranked.push_back(node);
  return ranked;
}

std::string NodeClassifier::Explain(NodeId node, const UtilizationReport::Load& load) const {
  const bool is_under = load.node_class == NodeClass::kUnderutilized;
  const std::vector<double>& bound = load.node_class == NodeClass::kOverutilized ? bounds_.upper : bounds_.lower;
  std::vector<std::string> figures;
  for (size_t i = 0; i < named(); ++i) {
    if (!Applies(node, i) || (!is_under && load.percent[i] <= bound[i])) continue;
    figures.push_back(fmt::format("{} {} {} {:.3g}%", thresholds_.resources[i],
                                  FormatPercent(load.percent[i], bound[i]), is_under ? "≤" : ">", bound[i]));
  }
  if (load.node_class != NodeClass::kAppropriate) return Join(figures, ", ");
  if (cluster_.nodes()[node].cordoned && has_target()) figures.emplace_back("it is cordoned");
  if (figures.empty()) return "it has no " + Join(thresholds_.resources, " or ");
  return "not underutilized, since " + Join(figures, ", ");
}

UtilizationReport NodeClassifier::ToReport(const StrategyContext& context) {
  UtilizationReport report{.strategy = std::string(context.entry.name),
                           .profile = context.profile.name,
                           .measured = usage_.measured(),
                           .resources = thresholds_.resources};
  SetBounds(BoundsFor(true));
  report.lower = bounds_.lower;
  if (has_target()) report.upper.assign(bounds_.upper.begin(), bounds_.upper.begin() + std::ssize(bounds_.lower));
  for (const NodeId node : nodes_) {
    UtilizationReport::Row row{.node = cluster_.nodes().NameOf(node)};
    row.before.percent = PercentsOf(node, true);
    row.before.node_class = ClassOf(node, row.before.percent);
    row.reason = Explain(node, row.before);
    report.nodes.push_back(std::move(row));
  }
  Classify();
  auto row = report.nodes.begin();
  for (const NodeId node : nodes_) {
    UtilizationReport::Load& after = (row++)->after;
    after.percent = PercentsOf(node, false);
    after.node_class = ClassOf(node, after.percent);
  }
  std::ranges::sort(report.nodes, {}, &UtilizationReport::Row::node);
  return report;
}

}  // namespace stowage
