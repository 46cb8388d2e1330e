#include "rebalance/plan/node_usage.h"

#include <algorithm>

#include "base/text.h"
#include "rebalance/policy/pod_traits.h"
#include "rebalance/policy/pod_usage.h"

namespace stowage {

NodeUsage::NodeUsage(const Pass& pass, const UtilizationArgs& args, Terminating terminating)
    : pass_(pass),
      cluster_(pass.cluster()),
      source_(args.source),
      terminating_(terminating),
      resources_(args.thresholds.resources),
      named_(resources_.size()) {
  for (const std::string_view name : args.also_tracked) {
    if (!Contains(resources_, name)) resources_.emplace_back(name);
  }
  Refresh();
}

void NodeUsage::Refresh() {
  pool_ = pass_.nodes() & cluster_.nodes().Matching(source_.nodes);
  now_ = pass_.options().now;
  if (pass_.options().dates_by_newest_sample && source_.kind == UsageSource::Kind::kMetricsApi) {
    std::optional<Time> newest;
    for (const NodeId node : pool_) {
      if (const auto* metrics = cluster_.objects().Find<NodeMetrics>(cluster_.nodes().NameOf(node)))
        newest = std::max(newest, metrics->sampled);
    }
    now_ = newest.value_or(now_);
  }
  ids_.clear();
  if (!knows_shares()) return;
  for (const std::string& name : resources_) ids_.push_back(cluster_.resources().IdOf(name));
}

bool NodeUsage::Lists(NodeId node, size_t resource) const {
  if (pass_.options().mode != PlanMode::kUnverified) return Capacity(node, resource) > 0;
  return !knows_shares() || cluster_.nodes()[node].allocatable.Has(resources_[resource]);
}

bool NodeUsage::Counts(std::optional<PodId> pod) const {
  return !source_.only_prod || (pod && KoordPriorityOf(cluster_.pod(*pod)) == KoordPriority::kProd);
}

Amounts NodeUsage::Pick(const ResourceList& usage, int64_t pods) const {
  Amounts amounts;
  for (const std::string& name : resources_) amounts.push_back(name == kPods ? pods : usage.Amount(name));
  return amounts;
}

void NodeUsage::ReadRequests(NodeId node, std::span<int64_t> used) const {
  for (size_t i = 0; i < ids_.size(); ++i) used[i] = cluster_.resources()[ids_[i]].Requested(node);
  const bool skips_terminating = terminating_ == Terminating::kLeftOut && cluster_.HasTerminatingPods(node);
  if (!skips_terminating && !pass_.progress().drained().Has(node)) return;
  for (const PodId pod : cluster_.PodsOn(node)) {
    if (!(skips_terminating && cluster_.ClassOf(pod).terminating) && !pass_.progress().WasEvicted(pod)) continue;
    for (size_t i = 0; i < ids_.size(); ++i) used[i] -= cluster_.ClassOf(pod).resources.Of(ids_[i]).requested;
  }
}

// A pod that the pass evicted may have gone, and its class with it. Its load must still show where it landed.
bool NodeUsage::CountsAsProd(std::string_view pod_key, std::string_view node) const {
  if (const std::optional<PodId> pod = cluster_.FindPod(pod_key)) return Counts(pod);
  const std::optional<NodeId> from = cluster_.nodes().Find(node);
  return from && std::ranges::count(pass_.progress().From(*from), pod_key, &PassProgress::Eviction::pod) > 0;
}

std::optional<Amounts> NodeUsage::Measurement(const std::string& node) const {
  if (source_.kind == UsageSource::Kind::kMetricsApi) {
    const auto* metrics = cluster_.objects().Find<NodeMetrics>(node);
    if (!metrics || !IsFresh(metrics->sampled)) return std::nullopt;
    // A figure that is missing would make the node seem idle.
    const auto is_given = [&](const std::string& name) { return name == kPods || metrics->usage.Has(name); };
    if (!std::ranges::all_of(std::span(resources_).first(named_), is_given)) return std::nullopt;
    return Pick(metrics->usage, 0);
  }
  if (source_.kind == UsageSource::Kind::kPrometheus) {
    if (!IsFresh(pass_.options().prometheus_asked)) return std::nullopt;
    const auto* samples = FindOrNull(pass_.options().prometheus, source_.query);
    const double* sample = samples ? FindOrNull(*samples, node) : nullptr;
    return sample ? std::optional(Amounts{static_cast<int64_t>(*sample * 100)}) : std::nullopt;
  }
  const auto* metric = cluster_.objects().Find<KoordNodeMetric>(node);
  if (!metric || !metric->updated || !IsFresh(metric->updated)) return std::nullopt;
  if (metric->node_usage.size() + metric->system_usage.size() + metric->pods.size() == 0) return std::nullopt;
  ResourceList total = source_.only_prod ? ResourceList() : metric->system_usage;
  for (const KoordNodeMetric::PodUsage& pod : metric->pods) {
    if (!source_.only_prod || CountsAsProd(pod.pod_key, node)) total.Add(pod.usage);
  }
  return Pick(total, 0);
}

bool NodeUsage::Read(NodeId node, std::span<int64_t> used) const {
  if (!measured()) {
    ReadRequests(node, used);
    return true;
  }
  const std::optional<Amounts> measurement = Measurement(cluster_.nodes().NameOf(node));
  if (!measurement) return false;
  std::ranges::copy(*measurement, used.begin());
  // A measurement does not show a move for as long as the evicted pod has figures of its own.
  const PassProgress& progress = pass_.progress();
  for (const auto& [evictions, sign] : {std::pair(progress.From(node), -1), std::pair(progress.To(node), 1)}) {
    for (const PassProgress::Eviction& each : evictions) {
      const std::optional<Amounts> share = MeasuredShare(each.pod, each.from);
      for (size_t i = 0; share && i < used.size(); ++i) used[i] += sign * (*share)[i];
    }
  }
  if (const auto pods = std::ranges::find(resources_, kPods); pods != resources_.end()) {
    used[static_cast<size_t>(pods - resources_.begin())] = std::ranges::count_if(
        cluster_.PodsOn(node), [&](PodId pod) { return !progress.WasEvicted(pod) && Counts(pod); });
  }
  return true;
}

std::optional<Amounts> NodeUsage::MeasuredShare(std::string_view pod_key, std::string_view node) const {
  if (!knows_shares()) return Amounts{0};
  if (source_.kind == UsageSource::Kind::kMetricsApi) {
    const auto* metrics = cluster_.objects().Find<PodMetrics>(pod_key);
    return metrics && IsFresh(metrics->sampled) ? std::optional(Pick(metrics->usage, 1)) : std::nullopt;
  }
  if (source_.only_prod && !CountsAsProd(pod_key, node)) return Amounts(resources_.size());
  const ResourceList* usage = KoordinatorUsage(cluster_.objects(), pod_key, node);
  return usage ? std::optional(Pick(*usage, 1)) : std::nullopt;
}

std::optional<Amounts> NodeUsage::ShareOf(PodId pod) const {
  if (measured()) return MeasuredShare(cluster_.pod(pod).meta.Key(), cluster_.pod(pod).node_name);
  Amounts amounts;
  amounts.reserve(ids_.size());
  for (const ResourceId id : ids_) amounts.push_back(cluster_.ClassOf(pod).resources.Of(id).requested);
  return amounts;
}

}  // namespace stowage
