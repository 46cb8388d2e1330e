#include "rebalance/gauge.h"

#include <algorithm>

namespace stowage {

Gauge::Gauge(Draft& draft, Meter meter, std::vector<std::string> resources)
    : draft_(draft),
      cluster_(draft.cluster()),
      meter_(std::move(meter)),
      resources_(std::move(resources)),
      pool_(draft.nodes() & cluster_.nodes().Matching(meter_.nodes)),
      nodes_(pool_),
      capacity_(cluster_.nodes().capacity() * resources_.size()),
      used_(capacity_.size()) {
  if (knows_shares()) {
    for (const std::string& name : resources_) ids_.push_back(cluster_.resources().IdOf(name));
  }
  for (const NodeId node : pool_) {
    const std::optional<Amounts> used = Read(node);
    if (!used) nodes_.Remove(node);
    for (size_t i = 0; used && i < resources_.size(); ++i) {
      used_[Cell(node, i)] = (*used)[i];
      capacity_[Cell(node, i)] = knows_shares() ? cluster_.resources()[ids_[i]].Allocatable(node) : 100;
    }
  }
  draft.Observe([this](const Step& step, int sign) { Follow(step, sign); });
  before_ = used_;
}

bool Gauge::Lists(NodeId node, size_t resource) const {
  return !knows_shares() || cluster_.nodes()[node].allocatable.Has(resources_[resource]);
}

Amounts Gauge::Pick(const ResourceList& usage, int64_t pods) const {
  Amounts amounts;
  for (const std::string& name : resources_) amounts.push_back(name == kPods ? pods : usage.Amount(name));
  return amounts;
}

Amounts Gauge::Requested(NodeId node) const {
  Amounts amounts;
  amounts.reserve(ids_.size());
  for (const ResourceId id : ids_) amounts.push_back(cluster_.resources()[id].Requested(node));
  if (!draft_.verifies()) return amounts;
  // Nothing need be evicted to make up for a pod that is leaving anyway.
  for (const PodId pod : cluster_.PodsOn(node)) {
    const PodClass& leaving = cluster_.ClassOf(pod);
    for (size_t i = 0; leaving.terminating && i < ids_.size(); ++i)
      amounts[i] -= leaving.resources.Of(ids_[i]).requested;
  }
  return amounts;
}

std::optional<Amounts> Gauge::Read(NodeId node) const {
  const std::string& name = cluster_.nodes().NameOf(node);
  const int64_t pods = std::ssize(cluster_.PodsOn(node));
  switch (meter_.source) {
    case Meter::Source::kRequests: return Requested(node);
    case Meter::Source::kMetricsApi: {
      const auto* metrics = cluster_.objects().Find<NodeMetrics>(name);
      return metrics ? std::optional(Pick(metrics->usage, pods)) : std::nullopt;
    }
    case Meter::Source::kPrometheus: {
      const auto* samples = FindOrNull(draft_.options().prometheus, meter_.query);
      const double* sample = samples ? FindOrNull(*samples, name) : nullptr;
      return sample ? std::optional(Amounts{static_cast<int64_t>(*sample * 100)}) : std::nullopt;
    }
    case Meter::Source::kKoordinator: break;
  }
  const auto* metric = cluster_.objects().Find<KoordNodeMetric>(name);
  if (!metric || !metric->updated || draft_.options().now - *metric->updated > meter_.freshness) return std::nullopt;
  ResourceList total = metric->system_usage;
  for (const KoordNodeMetric::PodUsage& pod : metric->pods) total.Add(pod.usage);
  return Pick(total, pods);
}

std::optional<Amounts> Gauge::MeasuredShare(std::string_view pod_key) const {
  if (!knows_shares()) return Amounts{0};
  const bool from_koordinator = meter_.source == Meter::Source::kKoordinator;
  const ResourceList* usage = from_koordinator ? draft_.usage().FromKoordinator(pod_key) : draft_.usage().Of(pod_key);
  return usage ? std::optional(Pick(*usage, 1)) : std::nullopt;
}

std::optional<Amounts> Gauge::ShareOf(PodId pod) const {
  if (cluster_.pod(pod).IsFinished()) return Amounts(resources_.size());
  if (measured()) return MeasuredShare(cluster_.pod(pod).meta.Key());
  Amounts amounts;
  amounts.reserve(ids_.size());
  for (const ResourceId id : ids_) amounts.push_back(cluster_.ClassOf(pod).resources.Of(id).requested);
  return amounts;
}

void Gauge::Follow(const Step& step, int sign) {
  // The cluster shows the moves that were really made, but measurements taken before them do not.
  if (!step.pod && !measured()) return;
  const std::optional<Amounts> share = step.pod ? ShareOf(*step.pod) : MeasuredShare(step.move.pod);
  for (size_t i = 0; share && i < resources_.size(); ++i) {
    if (!step.pod && resources_[i] == kPods) continue;
    if (step.from) used_[Cell(*step.from, i)] -= sign * (*share)[i];
    if (step.to) used_[Cell(*step.to, i)] += sign * (*share)[i];
  }
}

}  // namespace stowage
