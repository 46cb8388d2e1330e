#include "rebalance/band.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.h"
#include "rebalance/policy/policy_fields.h"

namespace stowage {
namespace {

std::map<std::string, double> DecodePercents(Field map, bool from_prometheus) {
  std::map<std::string, double> percents;
  for (const Field entry : map.Members()) {
    if (from_prometheus != (entry.key() == kMetricResource)) {
      entry.Reject("{} is the one resource of the Prometheus source, and has no meaning for another", kMetricResource);
    } else if (const auto fault = FaultInResourceName(entry.key()); fault && !from_prometheus) {
      entry.Reject("{}", *fault);
    }
    const double percent = entry.Required().Number().value_or(0);
    if (!(percent >= 0 && percent <= 100)) entry.Reject("{} is not a percentage; use 0 to 100", percent);
    percents.emplace(entry.key(), percent);
  }
  if (percents.empty()) map.Reject("names no resource; write, say, {{cpu: 20, memory: 20}}");
  return percents;
}

std::vector<std::string> Tracked(std::vector<std::string> named, std::span<const std::string_view> more) {
  for (const std::string_view name : more) {
    if (!Contains(named, name)) named.emplace_back(name);
  }
  return named;
}

}  // namespace

Thresholds DecodeThresholds(Field lower, const Field* upper, bool from_mean, bool from_prometheus) {
  Thresholds thresholds{.from_mean = from_mean};
  const std::map<std::string, double> lows = DecodePercents(lower, from_prometheus);
  std::map<std::string, double> highs;
  if (upper) highs = DecodePercents(*upper, from_prometheus);
  for (const auto& [name, low] : lows) {
    thresholds.resources.push_back(name);
    thresholds.lower.push_back(low);
    if (!upper) continue;
    if (!highs.contains(name)) upper->Reject("lacks {}; name the same resources as {}", name, lower.key());
    if (!from_mean && low > highs[name])
      lower.Reject("{} is {}; use at most its {} ({})", name, low, upper->key(), highs[name]);
    thresholds.upper.push_back(highs[name]);
  }
  for (const auto& [name, high] : highs) {
    if (!lows.contains(name)) lower.Reject("lacks {}; name the same resources as {}", name, upper->key());
  }
  return thresholds;
}

std::string FormatPercent(double percent, double beside) {
  const bool seems_equal = std::round(percent) == std::round(beside) && percent != beside;
  return seems_equal ? fmt::format("{:.4g}%", percent) : fmt::format("{:.0f}%", percent);
}

Band::Band(Draft& draft, const Meter& meter, Thresholds thresholds, std::span<const std::string_view> also_tracked)
    : cluster_(draft.cluster()),
      thresholds_(std::move(thresholds)),
      gauge_(draft, meter, Tracked(thresholds_.resources, also_tracked)),
      limits_(cluster_.nodes().capacity() * gauge_.resources().size()) {
  Classify();
}

void Band::SetBounds(bool before) {
  lower_ = thresholds_.lower;
  upper_ = thresholds_.upper;
  upper_.resize(gauge_.resources().size(), 100);
  for (size_t i = 0; thresholds_.from_mean && i < named(); ++i) {
    double sum = 0;
    double count = 0;
    for (const NodeId node : gauge_.nodes()) {
      if (!gauge_.Lists(node, i)) continue;
      sum += gauge_.Percent(node, i, before ? gauge_.UsedBefore(node, i) : gauge_.Used(node, i));
      ++count;
    }
    const double mean = count == 0 ? 0 : sum / count;
    lower_[i] = std::clamp(mean - lower_[i], 0.0, 100.0);
    upper_[i] = std::clamp(mean + upper_[i], 0.0, 100.0);
  }
}

int64_t Band::Ceiling(NodeId node, size_t resource) const {
  const int64_t capacity = gauge_.Capacity(node, resource);
  const double ceiling = upper_[resource] * 0.01 * static_cast<double>(capacity);
  return ceiling >= static_cast<double>(capacity) ? capacity : static_cast<int64_t>(ceiling);
}

void Band::Classify() {
  SetBounds(false);
  under_ = over_ = cluster_.nodes().None();
  for (const NodeId node : gauge_.nodes()) {
    for (size_t i = 0; i < named(); ++i) {
      int64_t limit = gauge_.Capacity(node, i) == 0 ? INT64_MAX : Ceiling(node, i);
      if (limit < INT64_MAX && gauge_.Percent(node, i, limit + 1) <= upper_[i]) ++limit;
      if (gauge_.Percent(node, i, limit) > upper_[i]) --limit;
      limits_[gauge_.Cell(node, i)] = limit;
    }
    const NodeClass node_class = ClassOf(node, PercentsOf(node, false));
    if (node_class == NodeClass::kUnderutilized) under_.Add(node);
    if (node_class == NodeClass::kOverutilized) over_.Add(node);
  }
}

std::vector<double> Band::PercentsOf(NodeId node, bool before) const {
  std::vector<double> percents(named());
  for (size_t i = 0; i < named(); ++i) {
    percents[i] = gauge_.Percent(node, i, before ? gauge_.UsedBefore(node, i) : gauge_.Used(node, i));
  }
  return percents;
}

NodeClass Band::ClassOf(NodeId node, const std::vector<double>& percent) const {
  bool low = !has_target() || !cluster_.nodes()[node].cordoned;
  bool high = false;
  for (size_t i = 0; i < named(); ++i) {
    low = low && percent[i] <= lower_[i];
    high = high || (has_target() && percent[i] > upper_[i]);
  }
  return low ? NodeClass::kUnderutilized : high ? NodeClass::kOverutilized : NodeClass::kAppropriate;
}

ResourceList Band::ExcessOf(NodeId node) const {
  ResourceList excess;
  for (size_t i = 0; i < named(); ++i) {
    const std::string& name = thresholds_.resources[i];
    if (Excess(node, i) > 0) excess[name] = QuantityOf(name, Excess(node, i));
  }
  return excess;
}

std::string Band::DescribeOverflow(NodeId node, size_t resource, int64_t added) const {
  const double percent = gauge_.Percent(node, resource, gauge_.Used(node, resource) + added);
  return fmt::format("{} {}, over the target of {:.3g}%", FormatPercent(percent, upper_[resource]),
                     thresholds_.resources[resource], upper_[resource]);
}

std::vector<NodeId> Band::BySize(const NodeMask& nodes) const {
  std::vector<std::pair<__int128_t, NodeId>> sized;
  for (const NodeId node : nodes) {
    __int128_t sum = 0;
    for (size_t i = 0; i < gauge_.resources().size(); ++i) sum += gauge_.UsedBefore(node, i);
    sized.emplace_back(sum, node);
  }
  std::ranges::sort(sized);
  std::vector<NodeId> ranked;
  ranked.reserve(sized.size());
  for (const auto& [sum, node] : sized) ranked.push_back(node);
  return ranked;
}

std::string Band::Explain(NodeId node, const UtilizationReport::Load& load) const {
  const bool is_under = load.node_class == NodeClass::kUnderutilized;
  const std::vector<double>& bound = load.node_class == NodeClass::kOverutilized ? upper_ : lower_;
  std::vector<std::string> figures;
  for (size_t i = 0; i < named(); ++i) {
    if (!is_under && load.percent[i] <= bound[i]) continue;
    figures.push_back(fmt::format("{} {} {} {:.3g}%", thresholds_.resources[i],
                                  FormatPercent(load.percent[i], bound[i]), is_under ? "≤" : ">", bound[i]));
  }
  if (load.node_class != NodeClass::kAppropriate) return Join(figures, ", ");
  if (cluster_.nodes()[node].cordoned && has_target()) figures.emplace_back("it is cordoned");
  return "not underutilized, since " + Join(figures, ", ");
}

UtilizationReport Band::ToSurvey(const Mandate& mandate) {
  UtilizationReport report{.strategy = std::string(mandate.strategy),
                           .profile = mandate.profile.name,
                           .measured = gauge_.measured(),
                           .resources = thresholds_.resources};
  SetBounds(true);
  report.lower = lower_;
  if (has_target()) report.upper.assign(upper_.begin(), upper_.begin() + std::ssize(lower_));
  for (const NodeId node : gauge_.nodes()) {
    UtilizationReport::Row row{.node = cluster_.nodes().NameOf(node)};
    row.before.percent = PercentsOf(node, true);
    row.before.node_class = ClassOf(node, row.before.percent);
    row.reason = Explain(node, row.before);
    report.nodes.push_back(std::move(row));
  }
  Classify();
  auto row = report.nodes.begin();
  for (const NodeId node : gauge_.nodes()) {
    UtilizationReport::Load& after = (row++)->after;
    after.percent = PercentsOf(node, false);
    after.node_class = ClassOf(node, after.percent);
  }
  std::ranges::sort(report.nodes, {}, &UtilizationReport::Row::node);
  return report;
}

}  // namespace stowage
